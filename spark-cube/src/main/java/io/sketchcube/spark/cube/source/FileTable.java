package io.sketchcube.spark.cube.source;

import io.sketchcube.spark.cube.shape.Outcome;
import io.sketchcube.spark.cube.shape.Reason;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.store.catalog.Tables;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.FileStatusWithMetadata;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;

/** A Parquet, ORC, CSV or JSON table that Spark's own readers read. */
final class FileTable extends PlainTable {
  /** By exact class, because Delta, for one, extends these to read what no listing shows. */
  private static final Pattern FORMATS =
      Pattern.compile("org\\.apache\\.spark\\.sql\\..*\\.(Parquet|Orc|CSV|Json)FileFormat");

  private static final Pattern INDEXES =
      Pattern.compile("org\\.apache\\.spark\\.sql\\..*\\.(Catalog|InMemory)FileIndex");

  private final HadoopFsRelation files;

  FileTable(SparkSession spark, LogicalPlan relation) {
    super(spark, relation, filesOf(relation).partitionSchema());
    files = filesOf(relation);
  }

  private static HadoopFsRelation filesOf(LogicalPlan relation) {
    return (HadoopFsRelation) ((LogicalRelation) relation).relation();
  }

  static boolean isScannedBy(LogicalPlan relation) {
    return relation instanceof LogicalRelation
        && ((LogicalRelation) relation).relation() instanceof HadoopFsRelation
        && FORMATS.matcher(filesOf(relation).fileFormat().getClass().getName()).matches()
        && INDEXES.matcher(filesOf(relation).location().getClass().getName()).matches()
        && isListed(relation);
  }

  @Override
  Outcome<Source> checked() {
    return files.options().values().exists("DROPMALFORMED"::equalsIgnoreCase)
        ? Reason.SOURCE.because(
            "the source drops malformed rows, and which those are depends on the columns that a"
                + " query reads")
        : super.checked();
  }

  @Override
  public void check(Expression value, Outcome.Objections objections) {
    String usual = spark.sessionState().conf().columnNameOfCorruptRecord();
    String corrupt = files.options().getOrElse("columnNameOfCorruptRecord", () -> usual);
    if (value.references().exists(column -> column.name().equalsIgnoreCase(corrupt))) {
      objections.add(
          Reason.SOURCE,
          "it reads the column of corrupt records, whose value depends on which other columns a"
              + " query reads");
    }
  }

  @Override
  public String format() {
    return format(
        files.schema(),
        files.fileFormat().getClass().getSimpleName() + without(LOCATION, files.options()));
  }

  /**
   * The session keeps its listings, and Spark notices a replaced file only in reading it, which a
   * cube does not do. So the files are looked up again.
   */
  @Override
  public Outcome<State> pin(List<Expression> conditions) {
    Partitions partitions = noPartitions();
    Map<Long, List<FileStatus>> listed = new HashMap<>();
    for (PartitionDirectory folder :
        Scala.<PartitionDirectory>list(
            files.location().listFiles(Scala.seq(conditions), Scala.seqOf()))) {
      for (FileStatusWithMetadata file : Scala.list(folder.files())) {
        long segment = partitions.add(folder.values(), describe(file.fileStatus()));
        listed.computeIfAbsent(segment, key -> new ArrayList<>()).add(file.fileStatus());
      }
    }
    Set<Long> changed = new Tables(spark).folders().changed(listed);
    partitions.segments().forEach((id, segment) -> segment.outdated = changed.contains(id));
    return Outcome.of(partitions);
  }
}
