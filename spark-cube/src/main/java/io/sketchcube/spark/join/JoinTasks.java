package io.sketchcube.spark.join;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.apache.spark.sql.execution.CoalescedPartitionSpec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;

/**
 * What each task of a join reads of its two sides. Small partitions share a task. An overfull one
 * is split on the left, and each piece meets the whole partition on the right. The loads only steer
 * this: whatever they are, each left row is read once, and with all rows that it can match.
 */
final class JoinTasks {
  private final List<Task> tasks = new ArrayList<>();

  JoinTasks(ShuffledSide facts, ShuffledSide keys, SQLConf conf, int cores) {
    long[] factLoads = facts.loads();
    long[] loads = keys.loads();
    Arrays.setAll(loads, i -> loads[i] + factLoads[i]);
    long target =
        Math.max(
            (Long) conf.getConf(SQLConf.COALESCE_PARTITIONS_MIN_PARTITION_SIZE()),
            Math.min(
                (Long) conf.getConf(SQLConf.ADVISORY_PARTITION_SIZE_IN_BYTES()),
                Arrays.stream(loads).sum() / cores));
    // Smaller pieces than the median partition would read more of the right side than of the left.
    long piece = Math.max(target, Arrays.stream(loads).sorted().toArray()[(loads.length - 1) / 2]);
    int start = 0;
    long load = 0;
    for (int partition = 0; partition < loads.length; partition++) {
      List<ShufflePartitionSpec> pieces =
          facts.split(partition, factLoads[partition] / (double) piece);
      if (!pieces.isEmpty() || load + loads[partition] > target) {
        addWhole(start, partition, load);
        start = pieces.isEmpty() ? partition : partition + 1;
        load = 0;
      }
      load += pieces.isEmpty() ? loads[partition] : 0;
      for (ShufflePartitionSpec part : pieces) {
        long share = loads[partition] - factLoads[partition] + factLoads[partition] / pieces.size();
        tasks.add(new Task(part, whole(partition, partition + 1), share));
      }
    }
    addWhole(start, loads.length, load);
    // A task that stays large, as what one writer gave a partition cannot be cut, must not be last.
    tasks.sort(Comparator.comparingLong(task -> -task.load));
  }

  List<ShufflePartitionSpec> left() {
    return tasks.stream().map(task -> task.left).collect(toList());
  }

  List<ShufflePartitionSpec> right() {
    return tasks.stream().map(task -> task.right).collect(toList());
  }

  private void addWhole(int from, int until, long load) {
    if (from < until) {
      tasks.add(new Task(whole(from, until), whole(from, until), load));
    }
  }

  private static ShufflePartitionSpec whole(int from, int until) {
    return new CoalescedPartitionSpec(from, until, Option.empty());
  }

  private static final class Task {
    final ShufflePartitionSpec left;
    final ShufflePartitionSpec right;
    final long load;

    Task(ShufflePartitionSpec left, ShufflePartitionSpec right, long load) {
      this.left = left;
      this.right = right;
      this.load = load;
    }
  }
}
