package io.sketchcube.spark.cube.source;

import static java.util.stream.Collectors.toList;

import io.sketchcube.spark.interop.Foreign;
import io.sketchcube.spark.interop.Scala;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Reads the actions by which Delta's log adds and removes files. */
final class DeltaFiles {
  private DeltaFiles() {}

  /** The files of some actions, each with the action by which it can be read, if one is known. */
  static Listing list(
      FileIndex index,
      List<Attribute> columns,
      List<Object> actions,
      Function<Object, @Nullable Object> readable) {
    Listing listing = new Listing(columns);
    Map<Object, Listing.Partition> partitions = new HashMap<>();
    for (Object action : actions) {
      partitions
          .computeIfAbsent(
              Foreign.call(action, "partitionValues"),
              values -> listing.partitionOf(values(index, values)))
          .add(describe(action), size(action), path(index, action), readable.apply(action));
    }
    return listing;
  }

  /**
   * Gives the number and the actions of each commit that the log still has, after one and up to
   * another.
   */
  static void readCommits(
      LogicalPlan scan, long after, long through, BiConsumer<Long, List<Object>> reader) {
    if (after >= through) {
      return;
    }
    Object log = Foreign.call(ChosenFiles.relationOf(scan).location(), "deltaLog");
    Object[] arguments =
        Scala.withDefaults(
            log, "getChanges", after + 1, ((LogicalRelation) scan).catalogTable(), false);
    scala.collection.Iterator<?> commits =
        (scala.collection.Iterator<?>)
            (Foreign.has(log, "getChanges", arguments)
                ? Foreign.call(log, "getChanges", arguments)
                : Foreign.call(log, "getChanges", after + 1, false));
    for (long number = after; number < through && commits.hasNext(); ) {
      scala.Tuple2<?, ?> commit = (scala.Tuple2<?, ?>) commits.next();
      number = (Long) commit._1();
      if (number <= through) {
        reader.accept(number, Foreign.list(commit, "_2"));
      }
    }
  }

  static List<Object> named(String type, List<Object> actions) {
    return actions.stream()
        .filter(action -> action.getClass().getSimpleName().equals(type))
        .collect(toList());
  }

  /** The protocol knows a file by its path and its deletion vector. */
  static String describe(Object action) {
    Object deletes = Foreign.orNull(action, "deletionVector");
    return Foreign.call(action, "path")
        + " "
        + size(action)
        + " "
        + (deletes == null ? "" : uniqueId(deletes));
  }

  /** As Delta's protocol derives it. Delta's own method for that has not kept its name. */
  private static String uniqueId(Object deletes) {
    scala.Option<?> offset = (scala.Option<?>) Foreign.call(deletes, "offset");
    return Foreign.call(deletes, "storageType").toString()
        + Foreign.call(deletes, "pathOrInlineDv")
        + (offset.isEmpty() ? "" : "@" + offset.get());
  }

  /** A removal need not give it. */
  private static long size(Object action) {
    Object size = Foreign.call(action, "size");
    return (Long) (size instanceof Option ? ((Option<?>) size).<Object>getOrElse(() -> 0L) : size);
  }

  static String path(FileIndex index, Object action) {
    return ((Path) Foreign.call(index, "absolutePath", Foreign.call(action, "path")))
        .toUri()
        .toString();
  }

  static boolean hasDeletes(Object action) {
    return Foreign.orNull(action, "deletionVector") != null;
  }

  static InternalRow values(FileIndex index, Object partitionValues) {
    return (InternalRow) Foreign.call(index, "getPartitionValuesRow", partitionValues);
  }
}
