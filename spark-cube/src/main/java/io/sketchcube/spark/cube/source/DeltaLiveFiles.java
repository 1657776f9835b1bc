package io.sketchcube.spark.cube.source;

import io.sketchcube.spark.interop.Foreign;
import io.sketchcube.spark.interop.Scala;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * The files of a Delta table at the last version that was listed whole. A few more commits are
 * applied to them, where Delta would take a job of fifty tasks to rebuild each new version's state.
 */
final class DeltaLiveFiles {
  private static final int MOST_COMMITS = 50;

  private Map<String, Object> files = Collections.emptyMap();
  private long version = Long.MAX_VALUE;

  synchronized List<Object> at(
      Object snapshot, LogicalPlan scan, Supplier<List<Object>> listWhole) {
    long wanted = Foreign.number(snapshot, "version");
    Map<String, Object> next =
        wanted > version && wanted - version <= MOST_COMMITS ? advance(wanted, scan) : null;
    if (next == null || !matchesChecksum(next.values(), snapshot)) {
      next = new LinkedHashMap<>();
      for (Object action : listWhole.get()) {
        next.put(DeltaFiles.describe(action), action);
      }
    }
    files = next;
    version = wanted;
    return new ArrayList<>(files.values());
  }

  /** Null if the log has lost a commit. */
  private @Nullable Map<String, Object> advance(long wanted, LogicalPlan scan) {
    Map<String, Object> next = new LinkedHashMap<>(files);
    List<Long> read = new ArrayList<>();
    DeltaFiles.readCommits(
        scan,
        version,
        wanted,
        (number, actions) -> {
          DeltaFiles.named("RemoveFile", actions)
              .forEach(action -> next.remove(DeltaFiles.describe(action)));
          DeltaFiles.named("AddFile", actions)
              .forEach(action -> next.put(DeltaFiles.describe(action), action));
          read.add(number);
        });
    return read.size() == wanted - version ? next : null;
  }

  /** The log may have been restored from a backup, and have gone another way since. */
  private static boolean matchesChecksum(Collection<Object> actions, Object snapshot) {
    Object checksum = Scala.orNull((Option<?>) Foreign.call(snapshot, "checksumOpt"));
    return checksum != null
        && Foreign.number(checksum, "numFiles") == actions.size()
        && Foreign.number(checksum, "tableSizeBytes")
            == actions.stream().mapToLong(action -> Foreign.number(action, "size")).sum();
  }
}
