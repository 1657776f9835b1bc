package io.sketchcube.spark.cube.source;

import io.sketchcube.spark.interop.Foreign;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.read.SupportsPushDownFilters;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** A table of some of an Iceberg table's files, which Iceberg reads as it does to compact them. */
final class IcebergTasks implements SupportsRead {
  private final DataSourceV2Relation whole;
  private final Object table;
  private final Function<List<Filter>, List<Object>> tasks;

  /** {@code tasks} gives those that a query's filters leave. */
  IcebergTasks(
      DataSourceV2Relation whole, Object table, Function<List<Filter>, List<Object>> tasks) {
    this.whole = whole;
    this.table = table;
    this.tasks = tasks;
  }

  @Override
  public String name() {
    return whole.table().name();
  }

  @Override
  @SuppressWarnings("deprecation") // Spark 3.5 still requires it.
  public StructType schema() {
    return whole.schema();
  }

  @Override
  public Set<TableCapability> capabilities() {
    return EnumSet.of(TableCapability.BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return new Builder();
  }

  private final class Builder implements SupportsPushDownRequiredColumns, SupportsPushDownFilters {
    private final String id = UUID.randomUUID().toString();
    private final SupportsPushDownRequiredColumns staged;
    private List<Filter> filters = Collections.emptyList();

    Builder() {
      Object reader =
          Foreign.has(whole.table(), "copyWithSnapshotId", 0L)
              ? whole.table()
              : Foreign.create(
                  Foreign.type(whole.table(), "org.apache.iceberg.spark.source.SparkRewriteTable"),
                  table,
                  id);
      Map<String, String> options = Collections.singletonMap("scan-task-set-id", id);
      staged =
          (SupportsPushDownRequiredColumns)
              ((SupportsRead) reader).newScanBuilder(new CaseInsensitiveStringMap(options));
    }

    @Override
    public void pruneColumns(StructType required) {
      staged.pruneColumns(required);
    }

    /** They only skip files, so Spark still applies them all. */
    @Override
    public Filter[] pushFilters(Filter[] all) {
      filters = Arrays.asList(all);
      return all;
    }

    @Override
    public Filter[] pushedFilters() {
      return new Filter[0];
    }

    /** The scan takes its tasks from a global map, and keeps them once it has made a batch. */
    @Override
    public Scan build() {
      Object stage =
          Foreign.call(
              Foreign.type(whole.table(), "org.apache.iceberg.spark.ScanTaskSetManager"), "get");
      Foreign.orNull(stage, "stageTasks", table, id, tasks.apply(filters));
      try {
        Scan scan = staged.build();
        scan.toBatch();
        return scan;
      } finally {
        Foreign.orNull(stage, "removeTasks", table, id);
      }
    }
  }
}
