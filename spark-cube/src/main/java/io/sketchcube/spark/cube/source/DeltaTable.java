package io.sketchcube.spark.cube.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.sketchcube.spark.cube.shape.Outcome;
import io.sketchcube.spark.cube.shape.Reason;
import io.sketchcube.spark.interop.Foreign;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Shims;
import io.sketchcube.spark.store.catalog.Tables;
import io.sketchcube.spark.store.log.Digest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.FileStatusWithMetadata;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** A Delta table, by its name or its path. */
final class DeltaTable implements Source {
  private static final String DELTA = "org.apache.spark.sql.delta.";

  /** Options that choose the snapshot, or tell how to reach the storage. */
  private static final Pattern HARMLESS =
      Pattern.compile("(?i)paths?|(version|timestamp)AsOf|d?fs\\..*");

  private final SparkSession spark;
  private final LogicalPlan relation;
  private final FileIndex index;
  private final List<Attribute> partitionColumns;

  DeltaTable(SparkSession spark, LogicalPlan relation) {
    this.spark = spark;
    this.relation = relation;
    this.index = ChosenFiles.relationOf(relation).location();
    this.partitionColumns = ChosenFiles.columns(relation, index.partitionSchema());
  }

  static boolean isScannedBy(LogicalPlan relation) {
    return ChosenFiles.scansFiles(relation)
        && Foreign.is(
            ChosenFiles.relationOf(relation).location(), DELTA + "files.TahoeLogFileIndex");
  }

  Outcome<Source> checked() {
    if (!Foreign.list(index, "partitionFilters").isEmpty()) {
      return Reason.SOURCE.because(
          "the path is a partition of a Delta table. Name the table's own folder");
    }
    return partitionColumns.stream().anyMatch(column -> Shims.isCollated(column.dataType()))
        ? Reason.SOURCE.because("a partition column has a collation")
        : Outcome.of(this);
  }

  @Override
  public String format(Set<String> columns) {
    Object metadata = Foreign.call(index, "metadata");
    StringJoiner text = new StringJoiner(",").add(tableId());
    for (StructField field : ((StructType) Foreign.call(metadata, "schema")).fields()) {
      if (columns.contains(field.name())) {
        text.add(describe(field));
      }
    }
    return Digest.of(
        text.toString() + PlainTable.without(HARMLESS, ChosenFiles.relationOf(relation).options()));
  }

  private String tableId() {
    return Foreign.call(Foreign.call(index, "metadata"), "id").toString();
  }

  /** Under column mapping, a name may pass from one stored column to another. */
  private static String describe(StructField field) {
    String key = "delta.columnMapping.physicalName";
    String stored = field.metadata().contains(key) ? field.metadata().getString(key) : field.name();
    return field.name() + " " + stored + " " + describe(field.dataType());
  }

  private static String describe(DataType type) {
    if (type instanceof StructType) {
      return Stream.of(((StructType) type).fields())
          .map(DeltaTable::describe)
          .collect(joining(",", "<", ">"));
    }
    if (type instanceof ArrayType) {
      return "[" + describe(((ArrayType) type).elementType()) + "]";
    }
    return type instanceof MapType
        ? "{"
            + describe(((MapType) type).keyType())
            + ":"
            + describe(((MapType) type).valueType())
            + "}"
        : type.catalogString();
  }

  @Override
  public List<Attribute> partitionColumns() {
    return partitionColumns;
  }

  /** Delta updates its log at each call, and fails it if the schema no longer fits the plan's. */
  private Object snapshot(Pins pins) {
    Object now = Foreign.call(index, "getSnapshot");
    return isTimeTravel()
        ? now
        : requireNonNull(pins.first(Arrays.asList(tableId(), index.rootPaths()), now));
  }

  private boolean isTimeTravel() {
    return (Boolean) Foreign.call(index, "isTimeTravelQuery");
  }

  @Override
  public Outcome<LogicalPlan> scanAt(Pins pins) {
    return Outcome.of(
        isTimeTravel()
            ? relation
            : ChosenFiles.withIndex(
                relation,
                Scala.copy(
                    (scala.Product) index,
                    "snapshotAtAnalysis",
                    snapshot(pins),
                    "isTimeTravelQuery",
                    true)));
  }

  @Override
  public Outcome<State> pin(List<Expression> conditions, Pins pins) {
    Object open = Foreign.call(Foreign.type(index, DELTA + "OptimisticTransaction"), "getActive");
    if (((Option<?>) open).isDefined() || (pins.written != null && mayBe(pins.written))) {
      return Reason.SOURCE.because(
          "the statement writes to Delta, whose transaction must know of every file that it reads");
    }
    return Outcome.of(new Pinned(snapshot(pins), conditions));
  }

  /** A table that is being replaced tells only its name. */
  private boolean mayBe(Table written) {
    if (!written.getClass().getName().startsWith(DELTA)) {
      return false;
    }
    Object target = Foreign.has(written, "path") ? Foreign.call(written, "path") : written.name();
    String last = target.toString().replaceAll("(?s).*/(?=.)|/", "");
    CatalogTable own = Tables.scannedBy(relation);
    return last.equalsIgnoreCase(index.rootPaths().head().getName())
        || (own != null && last.equalsIgnoreCase(own.identifier().table()));
  }

  private final class Pinned implements State {
    private final Object snapshot;
    private final Listing listing;

    /** The table, and the zone in which the values of its partitions are read. */
    private final List<?> table =
        Arrays.asList(
            tableId(), index.rootPaths(), spark.sessionState().conf().sessionLocalTimeZone());

    Pinned(Object snapshot, List<Expression> conditions) {
      this.snapshot = snapshot;
      Pushdown pushed = new Pushdown(conditions);
      // A log that was restored from a backup may give a version's number to another commit.
      Object stamp =
          Arrays.asList(version(), System.identityHashCode(snapshot), index.partitionSchema());
      listing =
          Memo.get(
                  Arrays.asList(table, pushed.filters),
                  stamp,
                  () ->
                      DeltaFiles.list(
                          index,
                          partitionColumns,
                          pushed.conditions.isEmpty() ? allFiles() : filesFor(pushed.conditions),
                          action -> action))
              .where(conditions);
    }

    private List<Object> allFiles() {
      int log = System.identityHashCode(Foreign.call(index, "deltaLog"));
      return Memo.get(table, log, DeltaLiveFiles::new)
          .at(snapshot, relation, () -> filesFor(Collections.emptyList()));
    }

    private List<Object> filesFor(List<Expression> conditions) {
      return Foreign.list(
          Foreign.call(snapshot, "filesForScan", Scala.seq(conditions), false), "files");
    }

    @Override
    public Listing listing() {
      return listing;
    }

    @Override
    public boolean knowsTotals() {
      return listing.files().stream().allMatch(file -> !DeltaFiles.hasDeletes(file.handle()));
    }

    @Override
    public long version() {
      return Foreign.number(snapshot, "version");
    }

    @Override
    public List<Compaction> compactionsAfter(long version) {
      return Memo.get(
              Arrays.asList(table, version),
              index.partitionSchema(),
              () -> new DeltaHistory(version))
          .through(version(), relation, partitionColumns);
    }

    /** VACUUM may have deleted them. */
    @Override
    public boolean canRead(List<SourceFile> removed) {
      if (removed.stream()
          .anyMatch(file -> file.handle == null || DeltaFiles.hasDeletes(file.handle))) {
        return false;
      }
      List<FileStatus> files =
          removed.stream()
              .map(file -> new FileStatus(file.bytes, false, 0, 0, -1, status(file).getPath()))
              .collect(toList());
      return new Tables(spark).folders().changed(Collections.singletonMap(0L, files)).isEmpty();
    }

    private FileStatusWithMetadata status(SourceFile file) {
      return (FileStatusWithMetadata)
          Foreign.call(index, "fileStatusWithMetadataFromAddFile", file.handle());
    }

    /** Delta applies deletion vectors only beneath an index of its own, which is slow to plan. */
    @Override
    public LogicalPlan read(List<SourceFile> files) {
      List<Object> withDeletes = new ArrayList<>();
      Map<Object, List<FileStatusWithMetadata>> plain = new LinkedHashMap<>();
      for (SourceFile file : files) {
        if (DeltaFiles.hasDeletes(file.handle())) {
          withDeletes.add(file.handle());
        } else {
          plain
              .computeIfAbsent(
                  Foreign.call(file.handle(), "partitionValues"), key -> new ArrayList<>())
              .add(status(file));
        }
      }
      List<PartitionDirectory> folders = new ArrayList<>();
      plain.forEach((values, own) ->
          folders.add(new PartitionDirectory(DeltaFiles.values(index, values), Scala.seq(own))));
      Set<String> removed =
          files.stream()
              .filter(file -> listing.find(file.hash) == null)
              .map(file -> file.path)
              .collect(toSet());
      LogicalPlan rows = ChosenFiles.read(relation, folders, filters -> wanted(filters, removed));
      if (withDeletes.isEmpty()) {
        return rows;
      }
      Object batch =
          Foreign.create(
              Foreign.type(index, DELTA + "files.TahoeBatchFileIndex"),
              spark,
              "batch",
              Scala.seq(withDeletes),
              Foreign.call(index, "deltaLog"),
              index.rootPaths().head(),
              snapshot,
              false);
      LogicalPlan others = ((LogicalRelation) ChosenFiles.withIndex(relation, batch)).newInstance();
      return new Union(Scala.seqOf(rows, others), false, false);
    }

    /** The snapshot has no statistics for files that it has lost. */
    private Predicate<FileStatusWithMetadata> wanted(
        List<Expression> filters, Set<String> removed) {
      Set<String> paths = new HashSet<>(removed);
      filesFor(filters).forEach(action -> paths.add(DeltaFiles.path(index, action)));
      return file -> paths.contains(file.getPath().toUri().toString());
    }
  }
}
