package io.sketchcube.spark.aggregate;

import java.util.Iterator;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.sql.vectorized.ColumnarBatchRow;
import org.jspecify.annotations.Nullable;

/**
 * The rows of columnar batches that pass a filter: one at a time as a moving view, or a step of
 * many as columns.
 */
public final class BatchRows implements Iterator<InternalRow> {
  /** Enough rows for tight loops to pay, and few enough to check memory in time. */
  public static final int STEP = 256;

  private final Iterator<ColumnarBatch> batches;
  private final BatchSelection selection;
  private ColumnVector[] columns = {};
  private ColumnarBatchRow row = new ColumnarBatchRow(columns);
  private int[] positions = {};
  private int next;
  private int size;
  private long number;

  BatchRows(Iterator<ColumnarBatch> batches, BatchSelection selection) {
    this.selection = selection;
    this.batches = batches;
  }

  @Override
  public boolean hasNext() {
    return next < size || nextBatch();
  }

  private boolean nextBatch() {
    while (batches.hasNext()) {
      ColumnarBatch batch = batches.next();
      if (batch.numRows() > positions.length) {
        positions = IntStream.range(0, batch.numRows()).toArray();
      }
      size = selection.select(batch, positions);
      next = 0;
      if (size > 0) {
        columns = selection.columns(batch);
        row = new ColumnarBatchRow(columns);
        number++;
        return true;
      }
    }
    return false;
  }

  @Override
  public InternalRow next() {
    return row(next++);
  }

  /** Where in the columns each of this batch's rows is. */
  public int[] positions() {
    return positions;
  }

  /** The number of the next row among those of its batch. */
  public int nextRow() {
    return next;
  }

  /** Moves past a step's rows, which stay readable until {@link #hasNext}, and counts them. */
  int step() {
    int count = Math.min(STEP, size - next);
    next += count;
    return count;
  }

  public InternalRow row(int number) {
    row.rowId = positions[number];
    return row;
  }

  public ColumnVector column(int ordinal) {
    return columns[ordinal];
  }

  /** Whether a column is NULL in any of some rows. */
  boolean hasNull(ColumnVector column, int from, int count) {
    for (int i = 0, end = column.hasNull() ? count : 0; i < end; i++) {
      if (column.isNullAt(positions[from + i])) {
        return true;
      }
    }
    return false;
  }

  /** Copies some rows, of which none is NULL, of a BIGINT column if wide or else an INT one. */
  void readIntegers(ColumnVector column, boolean wide, int from, int count, long[] out) {
    int[] at = positions;
    for (int i = 0; i < count; i++) {
      out[i] = wide ? column.getLong(at[from + i]) : column.getInt(at[from + i]);
    }
  }

  /** Counts the batches. */
  public long number() {
    return number;
  }

  /** A column's ids in the dictionary of this batch, if it is still encoded with one. */
  public @Nullable ColumnVector dictionaryIds(int ordinal) {
    ColumnVector column = columns[ordinal];
    return column instanceof WritableColumnVector && ((WritableColumnVector) column).hasDictionary()
        ? ((WritableColumnVector) column).getDictionaryIds()
        : null;
  }
}
