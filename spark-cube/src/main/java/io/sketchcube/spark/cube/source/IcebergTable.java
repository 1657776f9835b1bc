package io.sketchcube.spark.cube.source;

import io.sketchcube.spark.cube.shape.Outcome;
import io.sketchcube.spark.cube.shape.Reason;
import io.sketchcube.spark.interop.Foreign;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.store.log.Digest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** An Iceberg table, in any catalog. */
final class IcebergTable implements Source {
  /** Options that are in the scan's table already, or only tune its reader. */
  private static final Pattern HARMLESS =
      Pattern.compile(
          "paths?|(version|timestamp)asof|split-size|lookback|file-open-cost|batch-size|vectorization-enabled|locality");

  private final SparkSession spark;
  private final DataSourceV2Relation relation;

  /** Iceberg's own object, which its catalog keeps and other sessions may refresh. */
  private final Object table;

  /** Before Spark 4.1, a scan chooses its snapshot only as it is planned. */
  private final boolean choosesLate;

  private final IcebergColumns columns;
  private final Outcome<Optional<Object>> snapshot;

  IcebergTable(SparkSession spark, LogicalPlan scan) {
    this.spark = spark;
    this.relation = (DataSourceV2Relation) scan;
    Object wrapper = relation.table();
    table = Foreign.call(wrapper, "table");
    choosesLate = Foreign.has(wrapper, "copyWithSnapshotId", 0L);
    if (choosesLate && (Boolean) Foreign.field(wrapper, "refreshEagerly")) {
      reload();
    }
    snapshot = chooseSnapshot();
    Object schema =
        choosesLate ? Foreign.call(wrapper, "snapshotSchema") : Foreign.field(wrapper, "schema");
    columns =
        new IcebergColumns(
            relation, table, schema, snapshot.isDeclined() ? null : snapshot.get().orElse(null));
  }

  /** Its tables of metadata, such as {@code files}, have no snapshots of their own. */
  static boolean isScannedBy(LogicalPlan node) {
    if (!(node instanceof DataSourceV2Relation)) {
      return false;
    }
    DataSourceV2Relation scan = (DataSourceV2Relation) node;
    return Foreign.is(scan.table(), "org.apache.iceberg.spark.source.SparkTable")
        && scan.catalog().isDefined()
        && scan.identifier().isDefined()
        && Foreign.type(scan.table(), "org.apache.iceberg.BaseTable")
            .isInstance(Foreign.call(scan.table(), "table"));
  }

  /** Without a last part that picks a branch, a tag or a snapshot. */
  static List<String> name(LogicalPlan node) {
    DataSourceV2Relation scan = (DataSourceV2Relation) node;
    Identifier name = scan.identifier().get();
    List<String> parts = new ArrayList<>(Arrays.asList(name.namespace()));
    parts.add(0, scan.catalog().get().name());
    if (scan.table()
        .name()
        .toLowerCase(Locale.ROOT)
        .endsWith(name.name().toLowerCase(Locale.ROOT))) {
      parts.add(name.name());
    }
    return parts;
  }

  /** Those that its name, its options or the session ask for. */
  private Set<Object> branches() {
    Set<Object> asked =
        new HashSet<>(
            Arrays.asList(
                Foreign.orNull(relation.table(), "branch"), relation.options().get("branch")));
    asked.remove(null);
    String staging = spark.conf().get("spark.wap.branch", "");
    if (asked.isEmpty()
        && "true".equalsIgnoreCase(IcebergColumns.properties(table).get("write.wap.enabled"))
        && Foreign.orNull(table, "snapshot", staging) != null) {
      asked.add(staging);
    }
    return asked;
  }

  /** What the scan would read. An empty table has no snapshot. */
  private Outcome<Optional<Object>> chooseSnapshot() {
    Map<String, String> options = new TreeMap<>(relation.options());
    options.keySet().removeIf(key -> HARMLESS.matcher(key).matches());
    Object own = Foreign.orNull(relation.table(), "snapshotId");
    Object branch = Foreign.orNull(relation.table(), "branch");
    Set<Object> asked = branches();
    options.remove("branch");
    if (choosesLate) {
      String id = options.remove("snapshot-id");
      asked.addAll(
          Arrays.asList(
              own,
              options.remove("tag"),
              id == null ? null : org.apache.commons.lang3.math.NumberUtils.toLong(id)));
      asked.remove(null);
    }
    if (!options.isEmpty()
        || asked.size() > 1
        || !(choosesLate || asked.isEmpty() || asked.contains(branch))) {
      return Reason.SOURCE.because(
          "the scan has options that may choose other rows: %s", relation.options().keySet());
    }
    Object chosen = choosesLate ? asked.stream().findAny().orElse(null) : own;
    if (chosen == null) {
      return Outcome.of(
          Optional.ofNullable(choosesLate ? Foreign.orNull(table, "currentSnapshot") : null));
    }
    Object found = Foreign.orNull(table, "snapshot", chosen);
    return found == null
        ? Reason.SOURCE.because("the table has no snapshot %s", chosen)
        : Outcome.of(Optional.of(found));
  }

  @Override
  public String format(Set<String> names) {
    return Digest.of(Foreign.orNull(table, "uuid") + columns.describe(names));
  }

  @Override
  public List<Attribute> partitionColumns() {
    return columns.partitioning;
  }

  @Override
  public List<Attribute> partitionedBy() {
    return columns.partitionSources(snapshot.isDeclined() ? null : snapshot.get().orElse(null));
  }

  @Override
  public boolean reload() {
    Foreign.orNull(table, "refresh");
    return true;
  }

  /** The branch whose head the scan would take when it is planned, or null if it has a snapshot. */
  private @Nullable Object followed() {
    CaseInsensitiveStringMap options = relation.options();
    if (!choosesLate
        || Foreign.orNull(relation.table(), "snapshotId") != null
        || options.containsKey("snapshot-id")
        || options.containsKey("tag")) {
      return null;
    }
    return branches().stream().findAny().orElse("main");
  }

  private @Nullable Object pinned(Pins pins) {
    Object own = snapshot.get().orElse(null);
    Object branch = followed();
    return branch == null
        ? own
        : pins.first(
            Arrays.asList(Foreign.orNull(table, "uuid"), relation.table().name(), branch), own);
  }

  /** A scan of a given snapshot has that snapshot's schema, and may name no branch. */
  @Override
  public Outcome<LogicalPlan> scanAt(Pins pins) {
    if (followed() == null) {
      return Outcome.of(relation);
    }
    Object pinned = snapshot.isDeclined() || !branches().isEmpty() ? null : pinned(pins);
    if (pinned == null
        || !Foreign.call(Foreign.call(table, "schema"), "schemaId")
            .equals(Foreign.orNull(pinned, "schemaId"))) {
      return Reason.SOURCE.because(
          "the query's other scan of the table cannot be held to the same snapshot");
    }
    Object held =
        Foreign.call(relation.table(), "copyWithSnapshotId", Foreign.number(pinned, "snapshotId"));
    return Outcome.of(Scala.copy(relation, "table", held));
  }

  @Override
  public Outcome<State> pin(List<Expression> conditions, Pins pins) {
    if (!snapshot.isDeclined()
        && !new IcebergColumns(relation, table, columns.schema, pinned(pins))
            .partitionIds.equals(columns.partitionIds)) {
      return Reason.SOURCE.because("its partitions changed while the query was planned");
    }
    return snapshot
        .then(chosen -> columns.unchanged())
        .map(same -> new IcebergSnapshot(relation, table, columns, pinned(pins), conditions));
  }
}
