package io.sketchcube.spark.cube.source;

import io.sketchcube.spark.cube.shape.Outcome;
import io.sketchcube.spark.cube.shape.Reason;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.store.catalog.Tables;
import io.sketchcube.spark.store.log.Folders;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** A text, Parquet or ORC table that Hive's readers read. */
final class HiveTable extends PlainTable {
  private static final Pattern FORMATS =
      Pattern.compile("org\\.apache\\.hadoop\\..*\\.(Text|MapredParquet|Orc)InputFormat");

  HiveTable(SparkSession spark, LogicalPlan relation) {
    super(spark, relation, ((HiveTableRelation) relation).tableMeta().partitionSchema());
  }

  static boolean isScannedBy(LogicalPlan relation) {
    return relation instanceof HiveTableRelation
        && isPlain(((HiveTableRelation) relation).tableMeta().storage())
        && isListed(relation);
  }

  private static boolean isPlain(CatalogStorageFormat storage) {
    return FORMATS.matcher(String.valueOf(Scala.orNull(storage.inputFormat()))).matches();
  }

  @Override
  public String format() {
    return format(table.schema(), reader(table.storage()));
  }

  private static String reader(CatalogStorageFormat storage) {
    return storage.inputFormat() + " " + storage.serde() + without(LOCATION, storage.properties());
  }

  @Override
  public Outcome<State> pin(List<Expression> conditions) {
    Partitions partitions = noPartitions();
    Folders folders = new Tables(spark).folders();
    if (segmentColumns().isEmpty()) {
      list(folders, table.storage(), file -> partitions.add(InternalRow.empty(), file));
      return Outcome.of(partitions);
    }
    SessionCatalog catalog = spark.sessionState().catalog();
    for (CatalogTablePartition partition :
        Scala.list(catalog.listPartitionsByFilter(table.identifier(), Scala.seq(conditions)))) {
      Map<String, String> spec = Scala.map(partition.spec());
      if (!isPlain(partition.storage())
          || spec.containsValue(ExternalCatalogUtils.DEFAULT_PARTITION_NAME())) {
        return Reason.SOURCE.because(
            "the partition %s is of another format, or is a NULL that Hive's reader may take for"
                + " text",
            spec);
      }
      InternalRow values =
          partition.toRow(
              table.partitionSchema(), spark.sessionState().conf().sessionLocalTimeZone());
      list(folders, partition.storage(), file -> partitions.add(values, file));
    }
    return Outcome.of(partitions);
  }

  private void list(Folders folders, CatalogStorageFormat storage, Consumer<String> files) {
    Deque<FileStatus> unread =
        new ArrayDeque<>(folders.list(new Path(storage.locationUri().get())).values());
    while (!unread.isEmpty()) {
      FileStatus entry = unread.pop();
      if (entry.isDirectory()) {
        unread.addAll(folders.list(entry.getPath()).values());
      } else {
        files.accept(describe(entry) + reader(storage));
      }
    }
  }
}
