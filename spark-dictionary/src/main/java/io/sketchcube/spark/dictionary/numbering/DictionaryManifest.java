package io.sketchcube.spark.dictionary.numbering;

import io.sketchcube.spark.store.log.DataFile;
import java.util.ArrayList;
import java.util.List;

/** One version of a dictionary, as docs/dictionaries.md describes it. */
final class DictionaryManifest {
  /** The id space. */
  public long space;

  /** The folder of the table. */
  public String folder = "";

  public List<DataFile> files = new ArrayList<>();

  /** Where the last extension wrote its files, which move to the table after the commit. */
  public String staging = "";

  /** How many of the files, at the end of the list, are that extension's. */
  public int stagedFiles;

  long size() {
    return DataFile.rows(files);
  }

  List<DataFile> settled() {
    return files.subList(0, files.size() - stagedFiles);
  }

  List<DataFile> staged() {
    return files.subList(files.size() - stagedFiles, files.size());
  }
}
