package io.sketchcube.hive;

import io.sketchcube.function.Aggregation;
import io.sketchcube.function.Arguments;
import io.sketchcube.function.NumberInput;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator.AbstractAggregationBuffer;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator.AggregationType;
import org.jspecify.annotations.Nullable;

/**
 * The state of one group. Hive's own work on each row pushes sketches out of the cache, so a busy
 * group collects its numbers and adds them together, which lets their cache misses overlap.
 */
@AggregationType(estimable = true)
final class GroupBuffer extends AbstractAggregationBuffer {
  /** How many numbers wait at most, and after how many rows a group counts as busy. */
  private static final int BATCH = 128;

  private final Aggregation<Object> aggregation;
  private final @Nullable NumberInput<Object> numbers;
  private Object state;
  private long @Nullable [] waiting;

  /** The numbers that wait, or the rows so far if the group is not busy yet. */
  private int count;

  @SuppressWarnings("unchecked") // An aggregation takes numbers into its own states.
  GroupBuffer(Aggregation<Object> aggregation) {
    this.aggregation = aggregation;
    this.numbers = aggregation instanceof NumberInput ? (NumberInput<Object>) aggregation : null;
    this.state = aggregation.create();
  }

  void reset() {
    state = aggregation.create();
    count = 0;
  }

  void add(Arguments row) {
    if (numbers != null && waiting != null && !row.isNull(0) && numbers.isNumber(row)) {
      waiting[count++] = numbers.number(row);
      if (count == BATCH) {
        drain();
      }
      return;
    }
    aggregation.update(state, row);
    if (numbers != null && waiting == null && ++count == BATCH) {
      waiting = new long[BATCH];
      count = 0;
    }
  }

  /** The state with every row so far. */
  Object state() {
    drain();
    return state;
  }

  private void drain() {
    if (numbers != null && waiting != null) {
      numbers.addAll(state, waiting, 0, count);
      count = 0;
    }
  }

  /**
   * Without a size Hive would never flush its table. It asks only a group that has just had its
   * first row, so the answer must allow for the growth to come.
   */
  @Override
  public int estimate() {
    long bytes = Math.max(aggregation.heapBytes(state), aggregation.grownHeapBytes());
    return (int) Math.min(Integer.MAX_VALUE, 96 + 8 * BATCH + bytes);
  }
}
