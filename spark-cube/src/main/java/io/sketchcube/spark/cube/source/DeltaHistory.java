package io.sketchcube.spark.cube.source;

import io.sketchcube.spark.interop.Foreign;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** The compactions in a Delta log after some version. It reads each commit once. */
final class DeltaHistory {
  private final List<Compaction> compactions = new ArrayList<>();

  /** The actions that added files, since a removal says too little to read its file. */
  private final Map<String, Object> additions = new HashMap<>();

  private long read;

  DeltaHistory(long after) {
    read = after;
  }

  /** Commits that the log has lost are passed over: each compaction holds by itself. */
  synchronized List<Compaction> through(
      long version, LogicalPlan scan, List<Attribute> partitionColumns) {
    DeltaFiles.readCommits(
        scan,
        read,
        version,
        (number, actions) -> {
          add(actions, ChosenFiles.relationOf(scan).location(), partitionColumns);
          read = number;
        });
    return new ArrayList<>(compactions);
  }

  private void add(List<Object> actions, FileIndex index, List<Attribute> columns) {
    List<Object> added = DeltaFiles.named("AddFile", actions);
    List<Object> removed = DeltaFiles.named("RemoveFile", actions);
    if (keepsRows(removed, added)) {
      Function<Object, @Nullable Object> readable =
          action -> additions.get(DeltaFiles.describe(action));
      compactions.addAll(
          Compaction.of(
              DeltaFiles.list(index, columns, removed, readable).files(),
              DeltaFiles.list(index, columns, added, action -> action).files(),
              true));
    }
    added.forEach(action -> additions.put(DeltaFiles.describe(action), action));
  }

  /**
   * Any writer can declare that it changes no data, so the rows are counted where the log tells
   * them.
   */
  private static boolean keepsRows(List<Object> removed, List<Object> added) {
    if (removed.isEmpty()
        || Stream.concat(removed.stream(), added.stream())
            .anyMatch(action ->
                (Boolean) Foreign.call(action, "dataChange")
                    || Foreign.orNull(action, "partitionValues") == null)) {
      return false;
    }
    long before = rows(removed);
    long after = rows(added);
    return before < 0 || after < 0 || before == after;
  }

  /** Negative if unknown. */
  private static long rows(List<Object> actions) {
    long rows = 0;
    for (Object action : actions) {
      Option<?> own = (Option<?>) Foreign.call(action, "numLogicalRecords");
      if (own.isEmpty()) {
        return -1;
      }
      rows += (Long) own.get();
    }
    return rows;
  }
}
