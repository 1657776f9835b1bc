package io.sketchcube.spark.join;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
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

  /** In a task, its number. */
  private int writer = -1;

  /** On the driver, each task's fullest partition and its rows there. The rest would not fit. */
  private final Map<Integer, long[]> fullest = new HashMap<>();

  RowCounts(int partitions) {
    counts = new long[partitions];
  }

  /** The same rows, which are counted as they pass. */
  Iterator<InternalRow> counting(Iterator<InternalRow> rows, Expression partition) {
    writer = TaskContext.getPartitionId();
    SplittableRandom random = new SplittableRandom(writer);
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

  /** A partition's rows by the task that wrote them. Those of unknown origin are shared evenly. */
  double[] byWriter(int partition, int writers) {
    double[] rows = new double[writers];
    fullest.forEach((task, most) -> rows[task] = most[0] == partition ? most[1] : 0);
    double rest = Math.max(0, counts[partition] - Arrays.stream(rows).sum()) / writers;
    Arrays.setAll(rows, task -> rows[task] + rest);
    return rows;
  }

  @Override
  public void add(Integer partition) {
    counts[partition] += GAP;
  }

  @Override
  public void merge(AccumulatorV2<Integer, long[]> other) {
    RowCounts theirs = (RowCounts) other;
    int most = 0;
    for (int i = 0; i < counts.length; i++) {
      counts[i] += theirs.counts[i];
      most = theirs.counts[i] > theirs.counts[most] ? i : most;
    }
    fullest.putAll(theirs.fullest);
    if (theirs.writer >= 0) {
      fullest.put(theirs.writer, new long[] {most, theirs.counts[most]});
    }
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
    fullest.clear();
  }

  @Override
  public RowCounts copy() {
    RowCounts copy = new RowCounts(counts.length);
    copy.merge(this);
    return copy;
  }
}
