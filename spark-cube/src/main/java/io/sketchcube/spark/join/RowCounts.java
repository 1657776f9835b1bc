package io.sketchcube.spark.join;

import java.util.Arrays;
import java.util.Iterator;
import java.util.SplittableRandom;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.util.AccumulatorV2;

/** About how many rows go to each partition of a shuffle, from a sample of them. */
final class RowCounts extends AccumulatorV2<Integer, long[]> {
  /**
   * The mean gap between sampled rows. It varies, so that no pattern in the rows can hide in it.
   */
  private static final int GAP = 32;

  private final long[] counts;

  RowCounts(int partitions) {
    counts = new long[partitions];
  }

  /** The same rows, which are counted as they pass. */
  Iterator<InternalRow> counting(Iterator<InternalRow> rows, Expression partition) {
    SplittableRandom random = new SplittableRandom(TaskContext.getPartitionId());
    return new Iterator<InternalRow>() {
      private int skip = random.nextInt(GAP);

      @Override
      public boolean hasNext() {
        return rows.hasNext();
      }

      @Override
      public InternalRow next() {
        InternalRow row = rows.next();
        if (skip-- == 0) {
          add((Integer) partition.eval(row));
          skip = random.nextInt(2 * GAP - 1);
        }
        return row;
      }
    };
  }

  @Override
  public void add(Integer partition) {
    counts[partition] += GAP;
  }

  @Override
  public void merge(AccumulatorV2<Integer, long[]> other) {
    Arrays.setAll(counts, i -> counts[i] + other.value()[i]);
  }

  @Override
  public long[] value() {
    return counts;
  }

  @Override
  public boolean isZero() {
    return Arrays.stream(counts).allMatch(count -> count == 0);
  }

  @Override
  public void reset() {
    Arrays.fill(counts, 0);
  }

  @Override
  public RowCounts copy() {
    RowCounts copy = new RowCounts(counts.length);
    copy.merge(this);
    return copy;
  }
}
