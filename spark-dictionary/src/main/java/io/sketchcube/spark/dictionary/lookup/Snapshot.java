package io.sketchcube.spark.dictionary.lookup;

import static java.util.stream.Collectors.toList;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import io.sketchcube.spark.store.catalog.Name;
import io.sketchcube.spark.store.catalog.StoredRelation;
import io.sketchcube.spark.store.log.DataFile;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.StructType;

/** One complete version of a dictionary, which later changes do not disturb. */
public final class Snapshot {
  public static final StructType SCHEMA =
      new StructType()
          .add("dict_key", StringType)
          .add("dict_id", LongType)
          .add("dict_space", LongType);

  public final long space;
  private final Name name;
  private final Path folder;
  private final List<DataFile> files;

  public Snapshot(Name name, long space, Path folder, List<DataFile> files) {
    this.name = name;
    this.space = space;
    this.folder = folder;
    this.files = files;
  }

  public long size() {
    return DataFile.rows(files);
  }

  List<String> paths() {
    return files.stream().map(file -> new Path(folder, file.name).toString()).collect(toList());
  }

  public LogicalPlan scan(SparkSession spark) {
    List<FileStatus> statuses = files.stream().map(file -> file.in(folder)).collect(toList());
    return StoredRelation.scan(
        spark, name, folder, SCHEMA, null, Collections.singletonMap(0L, statuses));
  }
}
