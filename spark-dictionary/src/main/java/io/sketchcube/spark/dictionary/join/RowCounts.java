package io.sketchcube.spark.dictionary.join;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.util.AccumulatorV2;

/** How many rows go to each partition of a shuffle. */
final class RowCounts extends AccumulatorV2<Integer, long[]> {
  private final long[] counts;

  /** In a task, its number. */
  private int writer = -1;

  /** On the driver, each task's fullest partition and its rows there. The rest would not fit. */
  private final Map<Integer, long[]> fullest = new HashMap<>();

  RowCounts(int partitions) {
    counts = new long[partitions];
  }

  /** The same rows, which are counted as they pass. */
  Iterator<InternalRow> counting(Iterator<InternalRow> rows, UnsafeProjection partition) {
    writer = TaskContext.getPartitionId();
    return new Iterator<InternalRow>() {
      @Override
      public boolean hasNext() {
        return rows.hasNext();
      }

      @Override
      public InternalRow next() {
        InternalRow row = rows.next();
        add(partition.apply(row).getInt(0));
        return row;
      }
    };
  }

  /** A partition's rows by the task that wrote them. Those of unknown origin are shared evenly. */
  synchronized double[] byWriter(int partition, int writers) {
    double[] rows = new double[writers];
    fullest.forEach((task, most) -> rows[task] = most[0] == partition ? most[1] : 0);
    double rest = (counts[partition] - Arrays.stream(rows).sum()) / writers;
    Arrays.setAll(rows, task -> rows[task] + rest);
    return rows;
  }

  @Override
  public void add(Integer partition) {
    counts[partition]++;
  }

  @Override
  public synchronized void merge(AccumulatorV2<Integer, long[]> other) {
    RowCounts theirs = (RowCounts) other;
    if (fullest.containsKey(theirs.writer)) {
      return; // The task has run again.
    }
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
  public synchronized void reset() {
    Arrays.fill(counts, 0);
    fullest.clear();
  }

  @Override
  public synchronized RowCounts copy() {
    RowCounts copy = copyAndReset();
    copy.merge(this);
    return copy;
  }

  @Override
  public RowCounts copyAndReset() {
    return new RowCounts(counts.length);
  }
}
