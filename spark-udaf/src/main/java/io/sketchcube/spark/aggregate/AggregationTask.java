package io.sketchcube.spark.aggregate;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/**
 * Aggregates one partition within the memory that Spark grants.
 *
 * <p>When memory runs short, the partial side puts its groups out early and starts again, since the
 * final side merges repeated keys anyway. The final side writes them to files by their hash, and
 * later aggregates each file on its own, splitting it again if need be. No row is ever sorted.
 */
final class AggregationTask extends MemoryConsumer implements Iterator<InternalRow> {
  private static final int FAN_OUT_BITS = 4;

  /** Keys that share this many rounds of hash bits are not worth splitting further. */
  private static final int MAX_LEVEL = 10;

  private static final long MIN_REQUEST = 1 << 20;

  /** However much Spark grants, this keeps every array's length within an int. */
  private static final long MAX_TABLE_BYTES = 4L << 30;

  /** A partial table of this many groups is flushed if nearly every row has made a new one. */
  private static final int TRIAL_GROUPS = 1 << 16;

  /** The rows between two checks of that, and of whether the task has been cancelled. */
  private static final int CHECK_EVERY = 4096;

  private final TaskContext context = TaskContext.get();
  private final boolean partial;
  private final GroupTable table;
  private final long maxMemory;
  private final OperatorMetrics metrics;
  private final List<SpillFile> files = new ArrayList<>();
  private final Deque<SpillFile> unread = new ArrayDeque<>();
  private final @Nullable SpillFile[] partitions = new SpillFile[1 << FAN_OUT_BITS];

  private Iterator<InternalRow> source;
  private int level;
  private boolean partitioned;

  /** Output that had to leave memory before it was asked for. */
  private final Deque<SpillFile> parked = new ArrayDeque<>();

  /** The next group to put out, or -1 while the table is being filled. */
  private int cursor = -1;

  private boolean needsRow;
  private long allowed;
  private long peak;
  private volatile @Nullable Thread owner;

  AggregationTask(
      GroupTable.Layout layout,
      Iterator<InternalRow> input,
      long maxMemory,
      OperatorMetrics metrics) {
    super(
        TaskContext.get().taskMemoryManager(),
        TaskContext.get().taskMemoryManager().pageSizeBytes(),
        MemoryMode.ON_HEAP);
    this.partial = layout.partial;
    this.table = new GroupTable(layout);
    this.source = input;
    this.maxMemory = Math.min(maxMemory, MAX_TABLE_BYTES);
    this.metrics = metrics;
    this.needsRow = !partial && layout.keys.isEmpty();
    context.addTaskCompletionListener((TaskCompletionListener) ended -> close());
  }

  @Override
  public boolean hasNext() {
    while (cursor < 0 || cursor == table.size()) {
      while (!parked.isEmpty() && !parked.peek().hasNext()) {
        parked.pop();
      }
      if (!parked.isEmpty()) {
        return true;
      }
      try {
        if (!refill()) {
          return false;
        }
      } catch (IOException e) {
        throw new UncheckedIOException("cannot spill sketches to local disk", e);
      }
    }
    return true;
  }

  @Override
  public InternalRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    metrics.outputRows.add(1);
    return cursor >= 0 && cursor < table.size()
        ? table.takeOutput(cursor++)
        : parked.element().next();
  }

  /** Fills the table with the next groups to put out, and tells whether any work was left. */
  private boolean refill() throws IOException {
    owner = Thread.currentThread();
    release();
    cursor = -1;
    if (!source.hasNext() && !needsRow) {
      if (unread.isEmpty()) {
        return false;
      }
      level = unread.peek().level;
      source = unread.pop();
    }
    while (fill()) {
      if (partial) {
        metrics.flushes.add(1);
        break;
      }
      partition();
    }
    if (needsRow) {
      table.find(InternalRow.empty());
      needsRow = false;
    }
    if (partitioned) {
      partition();
      for (SpillFile file : partitions) {
        if (file != null) {
          finish(file);
          unread.push(file);
        }
      }
      Arrays.fill(partitions, null);
      partitioned = false;
    }
    table.settle();
    cursor = 0;
    return true;
  }

  /** Adds rows until the source ends, or, returning true, until the table should be emptied. */
  private boolean fill() {
    Iterator<InternalRow> rows = source;
    for (long count = 0, nextCheck = CHECK_EVERY; rows.hasNext(); ) {
      if (rows instanceof BatchRows) {
        count += table.addStep((BatchRows) rows);
      } else {
        table.add(rows.next());
        count++;
      }
      if (table.heapBytes() > allowed && !reserve()) {
        return true;
      }
      if (count >= nextCheck) {
        nextCheck += CHECK_EVERY;
        context.killTaskIfInterrupted();
        if (partial && table.size() >= TRIAL_GROUPS && table.size() > count - count / 32) {
          return true;
        }
      }
    }
    source = Collections.emptyIterator();
    return false;
  }

  /** Asks Spark for the table's memory, and tells whether the table may stay. */
  private boolean reserve() {
    long needed = table.heapBytes();
    if (needed <= maxMemory) {
      acquireMemory(Math.max(MIN_REQUEST, needed + needed / 8 - getUsed()));
      // A task that is granted nothing must still do more than a row at a time.
      allowed = Math.min(maxMemory, Math.max(getUsed(), MIN_REQUEST));
    }
    if (needed > allowed && (table.size() == 1 || level >= MAX_LEVEL)) {
      allowed = needed + needed / 8; // One group cannot be split.
    }
    return needed <= allowed;
  }

  private void partition() throws IOException {
    table.settle();
    for (int group = 0; group < table.size(); group++) {
      // The index places keys by the top bits of their hash, so these must be others.
      int part = (int) (KeyIndex.mix(table.hash(group) + level) >>> (64 - FAN_OUT_BITS));
      SpillFile file = partitions[part];
      if (file == null) {
        file = newFile(level + 1);
        partitions[part] = file;
      }
      file.write(table.takePartial(group));
    }
    partitioned = true;
    spilled();
  }

  /**
   * Spark calls this when another operator of the task needs memory, which on our own thread never
   * happens in the middle of an update.
   */
  @Override
  public long spill(long size, MemoryConsumer trigger) throws IOException {
    long held = getUsed();
    if (trigger == this || owner != Thread.currentThread() || held == 0 || needsRow) {
      return 0;
    }
    if (cursor < 0 && !partial) {
      partition();
      return held;
    }
    table.settle();
    SpillFile output = newFile(level);
    for (int group = Math.max(cursor, 0); group < table.size(); group++) {
      output.write(table.takeParked(group));
    }
    finish(output);
    parked.add(output);
    cursor = Math.min(cursor, 0);
    spilled();
    return held;
  }

  private SpillFile newFile(int fileLevel) {
    SpillFile file = new SpillFile(fileLevel);
    files.add(file);
    return file;
  }

  private void finish(SpillFile file) throws IOException {
    context.taskMetrics().incDiskBytesSpilled(file.finish());
  }

  private void spilled() {
    metrics.spillSize.add(table.heapBytes());
    context.taskMetrics().incMemoryBytesSpilled(table.heapBytes());
    release();
  }

  private void release() {
    if (table.heapBytes() > peak) {
      metrics.peakMemory.add(table.heapBytes() - peak);
      context.taskMetrics().incPeakExecutionMemory(table.heapBytes() - peak);
      peak = table.heapBytes();
    }
    table.clear();
    freeMemory(getUsed());
    allowed = 0;
  }

  private void close() {
    release();
    IOException failure = null;
    for (SpillFile file : files) {
      try {
        file.delete();
      } catch (IOException e) {
        failure = e;
      }
    }
    if (failure != null) {
      throw new UncheckedIOException(failure);
    }
  }
}
