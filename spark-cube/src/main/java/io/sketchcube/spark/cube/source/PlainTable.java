package io.sketchcube.spark.cube.source;

import static java.util.Objects.requireNonNull;

import io.sketchcube.spark.cube.shape.Outcome;
import io.sketchcube.spark.cube.shape.Reason;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Shims;
import io.sketchcube.spark.store.catalog.Name;
import io.sketchcube.spark.store.catalog.Tables;
import io.sketchcube.spark.store.log.Digest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * A table of the session catalog whose every change shows in its files. A partition is a segment.
 */
abstract class PlainTable implements Source {
  /** Table properties that change with no change in how the files are read. */
  private static final Pattern BOOKKEEPING =
      Pattern.compile(
          "sketchcube\\..*|transient_lastDdlTime|last_modified_.*|comment|path|.*[sS]tat(istic)?s.*|num[A-Z].*|.*Size|COLUMN_STATS.*");

  static final Pattern LOCATION = Pattern.compile("(?i)path");

  final SparkSession spark;
  final CatalogTable table;
  private final LogicalPlan relation;
  private final List<Attribute> partitionColumns = new ArrayList<>();

  PlainTable(SparkSession spark, LogicalPlan relation, StructType partitionSchema) {
    this.spark = spark;
    this.relation = relation;
    this.table = requireNonNull(Tables.scannedBy(relation));
    for (String name : partitionSchema.fieldNames()) {
      relation
          .output()
          .find(column -> column.name().equalsIgnoreCase(name))
          .foreach(partitionColumns::add);
    }
  }

  static boolean isListed(LogicalPlan relation) {
    CatalogTable table = Tables.scannedBy(relation);
    return table != null && !"true".equalsIgnoreCase(Tables.property(table, "transactional"));
  }

  Outcome<Source> checked() {
    return partitionColumns.stream().anyMatch(column -> Shims.isCollated(column.dataType()))
        ? Reason.SOURCE.because("a partition column has a collation")
        : Outcome.of(this);
  }

  @Override
  public final Name identity() {
    return Name.of(table.identifier());
  }

  /** The {@link #format} of a table with these columns, given a text that describes its reader. */
  final String format(StructType schema, String reader) {
    StringJoiner columns = new StringJoiner(",");
    for (StructField field : schema.fields()) {
      String byDefault = Scala.orNull(field.getExistenceDefaultValue());
      columns.add(field.name() + " " + field.dataType().catalogString() + " " + byDefault);
    }
    // Only where it matters, because Delta's extension turns this setting on for the whole session.
    String fieldIds =
        schema.json().contains("parquet.field.id")
            ? schema.json() + spark.sessionState().conf().parquetFieldIdReadEnabled()
            : "";
    return Digest.of(columns + reader + fieldIds + without(BOOKKEEPING, table.properties()));
  }

  static Map<String, String> without(
      Pattern ignored, scala.collection.Map<String, String> properties) {
    Map<String, String> kept = new TreeMap<>(Scala.map(properties));
    kept.keySet().removeIf(key -> ignored.matcher(key).matches());
    return kept;
  }

  final String describe(FileStatus file) {
    String path = file.getPath().toUri().getPath();
    String root = table.location().getPath();
    String name = path.startsWith(root) ? path.substring(root.length()) : path;
    return name + " " + file.getLen() + " " + file.getModificationTime();
  }

  @Override
  public final List<Attribute> segmentColumns() {
    return partitionColumns;
  }

  @Override
  public final Expression segmentId() {
    return Partitions.id(partitionColumns);
  }

  final Partitions noPartitions() {
    return new Partitions(relation, partitionColumns);
  }
}
