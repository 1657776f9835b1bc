package io.sketchcube.spark.cube.state;

import static java.util.stream.Collectors.toList;

import io.sketchcube.spark.cube.definition.Definition;
import io.sketchcube.spark.cube.source.Source;
import io.sketchcube.spark.store.catalog.Name;
import io.sketchcube.spark.store.log.DataFile;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** One version of a cube, as docs/cubes.md describes it. */
public final class CubeManifest {
  public String query = "";

  /** The database in which the query's table is looked for. */
  public String database = "";

  public Map<String, String> options = new TreeMap<>();
  public String source = "";

  /** The type of every stored column, as Spark's JSON, dimensions first. */
  public Map<String, String> columns = new LinkedHashMap<>();

  /** The dimensions of each cuboid, the finest first and every parent before its children. */
  public List<List<String>> cuboids = new ArrayList<>();

  /** The dictionaries that the cube made for itself. */
  public List<String> ownDictionaries = new ArrayList<>();

  /** The {@link Assumptions} of the last refresh. */
  public Map<String, String> meaning = new TreeMap<>();

  /** For each dictionary, how many of its ids the bitmaps may hold. */
  public Map<String, Long> dictionarySizes = new TreeMap<>();

  public List<Segment> segments = new ArrayList<>();

  /** What was built from one partition of the source. */
  public static final class Segment {
    /** Follows a fingerprint if a sum may have overflowed, and then be NULL despite its values. */
    public static final String OVERFLOW = " overflow";

    public long id;

    /** Of the source's files as they were read, perhaps followed by {@link #OVERFLOW}. */
    public String fingerprint = "";

    /** The work folder of the refresh that built it. */
    public String build = "";

    /** For each cuboid, its files. */
    public List<List<DataFile>> files = new ArrayList<>();

    public boolean builtFrom(Source.@Nullable SegmentFiles now) {
      return now != null
          && !fingerprint.isEmpty()
          && fingerprint.replace(OVERFLOW, "").equals(now.fingerprint());
    }

    public boolean overflows() {
      return fingerprint.endsWith(OVERFLOW);
    }

    public String folder(int cuboid) {
      return build + "/" + cuboid + "/" + Definition.SEGMENT + "=" + id;
    }
  }

  public static List<DataFile> files(List<Segment> segments, int cuboid) {
    return segments.stream()
        .flatMap(segment -> segment.files.get(cuboid).stream())
        .collect(toList());
  }

  /** The form in which {@link #columns} holds a definition's. */
  public static Map<String, String> columnsOf(Definition definition) {
    Map<String, String> columns = new LinkedHashMap<>();
    definition.columns.forEach((name, type) -> columns.put(name, type.json()));
    return columns;
  }

  /** The columns of a cuboid's files. */
  public StructType schema(int cuboid) {
    StructType schema = new StructType();
    for (Map.Entry<String, String> column : columns.entrySet()) {
      if (cuboids.get(cuboid).contains(column.getKey())
          || !cuboids.get(0).contains(column.getKey())) {
        schema = schema.add(column.getKey(), DataType.fromJson(column.getValue()));
      }
    }
    return schema;
  }

  public Name table(Name cube, int cuboid) {
    return cuboid == 0 ? cube : cube.with("__" + String.join("__", cuboids.get(cuboid)));
  }
}
