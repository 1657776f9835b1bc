package io.sketchcube.spark.cube.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.sketchcube.SketchException;
import io.sketchcube.spark.cube.shape.Outcome;
import io.sketchcube.spark.cube.shape.Reason;
import io.sketchcube.spark.interop.Foreign;
import io.sketchcube.spark.interop.Scala;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.sources.Filter;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** The files of one snapshot of an Iceberg table, and the compactions that led to it. */
final class IcebergSnapshot implements Source.State {
  /** Each takes two readings of the table's manifests. Segments that need more are built again. */
  private static final int MOST_COMPACTIONS = 100;

  private final DataSourceV2Relation scan;
  private final Object table;
  private final IcebergColumns columns;
  private final @Nullable Object snapshot;
  private final Listing listing;

  IcebergSnapshot(
      DataSourceV2Relation scan,
      Object table,
      IcebergColumns columns,
      @Nullable Object snapshot,
      List<Expression> conditions) {
    this.scan = scan;
    this.table = table;
    this.columns = columns;
    this.snapshot = snapshot;
    List<Filter> pushed = new Pushdown(conditions).filters;
    listing =
        snapshot == null
            ? new Listing(columns.partitioning)
            : Memo.get(
                    Arrays.asList(scan.table().name(), pushed),
                    stamp(snapshot),
                    () -> list(plan(snapshot, pushed)))
                .where(conditions);
  }

  private Object stamp(Object snapshot) {
    return Arrays.asList(
        Foreign.number(snapshot, "snapshotId"),
        Foreign.orNull(snapshot, "manifestListLocation"),
        Foreign.call(Foreign.call(table, "schema"), "schemaId"),
        columns.partitionIds,
        columns.partitioning.stream()
            .map(column -> column.name() + column.dataType())
            .collect(toList()));
  }

  /** A task for each data file that may have a row which passes the filters. */
  private List<Object> plan(Object snapshot, List<Filter> filters) {
    Object files =
        Foreign.call(
            Foreign.call(table, "newScan"), "useSnapshot", Foreign.number(snapshot, "snapshotId"));
    for (Filter filter : filters) {
      Object converted = convert(filter, snapshot);
      files = converted == null ? files : Foreign.call(files, "filter", converted);
    }
    List<Object> tasks = new ArrayList<>();
    try (Closeable planned =
        (Closeable) Foreign.call(Foreign.call(files, "ignoreResiduals"), "planFiles")) {
      ((Iterable<?>) planned).forEach(tasks::add);
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
    return tasks;
  }

  private @Nullable Object convert(Filter filter, Object snapshot) {
    Class<?> converter = Foreign.type(scan.table(), "org.apache.iceberg.spark.SparkV2Filters");
    try {
      return columns.canFilter(filter.references(), snapshot)
          ? Foreign.orNull(converter, "convert", filter.toV2())
          : null;
    } catch (SketchException missingMethod) {
      throw missingMethod;
    } catch (IllegalArgumentException | NullPointerException unsupported) {
      // As Iceberg's own scan does with a comparison to NULL.
      return null;
    }
  }

  private Listing list(List<Object> tasks) {
    return IcebergFiles.list(tasks, columns);
  }

  @Override
  public Listing listing() {
    return listing;
  }

  /** Iceberg itself tells which files a condition on a hidden partition's column may meet. */
  @Override
  public Outcome<Predicate<SourceFile>> partitionsWhere(List<Expression> conditions) {
    if (snapshot == null) {
      return Outcome.of(file -> false);
    }
    List<Expression> plain = new ArrayList<>();
    List<Filter> hidden = new ArrayList<>();
    for (Expression condition : conditions) {
      if (condition
          .references()
          .forall(column -> columns.partitioning.stream().anyMatch(column::semanticEquals))) {
        plain.add(condition);
        continue;
      }
      List<Filter> pushed = new Pushdown(Collections.singletonList(condition)).filters;
      if (pushed.isEmpty() || convert(pushed.get(0), snapshot) == null) {
        return Reason.SOURCE.because(
            "Iceberg cannot pick hidden partitions by %s. Compare the column itself with a constant"
                + " of its type, as in ts >= TIMESTAMP '2026-03-01'",
            condition);
      }
      hidden.addAll(pushed);
    }
    Collection<SourceFile> files = listing.where(plain).files();
    Set<String> paths = hidden.isEmpty() ? null : paths(hidden);
    Set<Long> groups =
        files.stream()
            .filter(file -> paths == null || paths.contains(file.path))
            .map(file -> file.group)
            .collect(toSet());
    return Outcome.of(file -> groups.contains(file.group));
  }

  /** Of the files that may have a row which passes the filters. */
  private Set<String> paths(List<Filter> filters) {
    return plan(requireNonNull(snapshot), filters).stream()
        .map(IcebergFiles::path)
        .collect(toSet());
  }

  @Override
  public Comparator<SourceFile> oldestFirst() {
    Map<Long, Long> hours = new HashMap<>();
    return Comparator.<SourceFile>comparingLong(
            file -> hours.computeIfAbsent(file.group, group -> IcebergFiles.hours(file)))
        .thenComparing(listing.oldestFirst());
  }

  @Override
  public boolean knowsTotals() {
    return snapshot != null
        && "0".equals(((Map<?, ?>) Foreign.call(snapshot, "summary")).get("total-delete-files"));
  }

  /** Snapshots have no order but their time, once a rollback or an expiry has cut the line. */
  @Override
  public long version() {
    return snapshot == null ? 0 : Foreign.number(snapshot, "timestampMillis");
  }

  @Override
  public List<Compaction> compactionsAfter(long version) {
    List<Compaction> found = new ArrayList<>();
    int read = 0;
    for (Object later = snapshot;
        later != null
            && Foreign.number(later, "timestampMillis") > version
            && read < MOST_COMPACTIONS;
        later = parent(later)) {
      Object earlier = parent(later);
      if (earlier != null && "replace".equals(Foreign.orNull(later, "operation"))) {
        found.addAll(0, between(earlier, later));
        read++;
      }
    }
    return found;
  }

  private @Nullable Object parent(Object snapshot) {
    Object id = Foreign.orNull(snapshot, "parentId");
    return id == null ? null : Foreign.orNull(table, "snapshot", id);
  }

  /** By comparing whole snapshots, since a file also changes when its deletes are rewritten. */
  private List<Compaction> between(Object earlier, Object later) {
    return Memo.get(
        Arrays.asList(scan.table().name(), Foreign.number(later, "snapshotId")),
        stamp(later),
        () -> {
          Listing before = list(plan(earlier, Collections.emptyList()));
          Listing after = list(plan(later, Collections.emptyList()));
          List<SourceFile> removed = missing(before, after);
          List<SourceFile> added = missing(after, before);
          long specs =
              Stream.concat(removed.stream(), added.stream())
                  .map(IcebergFiles::specId)
                  .distinct()
                  .count();
          return Compaction.of(removed, added, specs == 1);
        });
  }

  private static List<SourceFile> missing(Listing all, Listing from) {
    return all.files().stream().filter(file -> from.find(file.hash) == null).collect(toList());
  }

  /** Another job may have expired their snapshot since this one loaded the table. */
  @Override
  public boolean canRead(List<SourceFile> removed) {
    Object io = Foreign.call(table, "io");
    return removed.stream().allMatch(file -> IcebergFiles.hasPartition(file, columns))
        && removed.stream()
            .flatMap(IcebergFiles::locations)
            .distinct()
            .allMatch(
                path -> (Boolean) Foreign.call(Foreign.call(io, "newInputFile", path), "exists"));
  }

  /** With no name, or Spark 4 would load the whole table in its place. */
  @Override
  public LogicalPlan read(List<SourceFile> files) {
    IcebergTasks chosen = new IcebergTasks(scan, table, filters -> skip(files, filters));
    return Scala.copy(
        scan, "table", chosen, "catalog", Option.empty(), "identifier", Option.empty());
  }

  /** The snapshot has no statistics for files that it has lost. */
  private List<Object> skip(List<SourceFile> files, List<Filter> filters) {
    List<SourceFile> kept = new ArrayList<>(files);
    if (files.size() > ChosenFiles.FEW && !filters.isEmpty()) {
      Set<String> wanted = paths(filters);
      kept.removeIf(file -> listing.find(file.hash) != null && !wanted.contains(file.path));
    }
    // Iceberg refuses to read no file at all.
    return (kept.isEmpty() ? files.subList(0, 1) : kept)
        .stream().map(SourceFile::handle).collect(toList());
  }
}
