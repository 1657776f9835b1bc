package io.sketchcube.spark.aggregate;

import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import org.apache.spark.sql.vectorized.ColumnVector;

/**
 * Remembers the groups of keys of several integers, while each column keeps to a short range as
 * days and codes do. The low bits of the columns then tell all keys apart, and index an array.
 */
final class KeyGrid {
  /** The cells that are allowed for any number of groups, and those for each further group. */
  private static final int FREE_CELLS = 1 << 14;

  private static final int CELLS_PER_GROUP = 16;
  private static final int MAX_BITS = 24;

  private final int[] ordinals;
  private final boolean[] wide;
  private final long[] least;
  private final long[] most;
  private final int[] bits;
  private final long[] values = new long[BatchRows.STEP];
  private final int[] stepCells = new int[BatchRows.STEP];
  private int totalBits;

  /** Each key's group plus one, or 0. Empty while the ranges are too long. */
  private int[] cells = new int[0];

  KeyGrid(int[] ordinals, boolean[] wide) {
    this.ordinals = ordinals;
    this.wide = wide;
    least = new long[ordinals.length];
    most = new long[ordinals.length];
    bits = new int[ordinals.length];
    clear();
  }

  /**
   * Finds the groups of some rows of a batch, unless they have a NULL or the ranges are too long.
   *
   * @param search gives the group of a row, by its number in the batch, whose key is not here
   */
  boolean findAll(
      BatchRows batch, int from, int count, int[] groups, int groupCount, IntUnaryOperator search) {
    if (totalBits > MAX_BITS
        || 1L << totalBits > FREE_CELLS + (long) CELLS_PER_GROUP * groupCount) {
      return false;
    }
    int bitsBefore = totalBits;
    Arrays.fill(stepCells, 0, count, 0);
    for (int key = 0; key < ordinals.length; key++) {
      ColumnVector column = batch.column(ordinals[key]);
      if (batch.hasNull(column, from, count)) {
        return false;
      }
      batch.readIntegers(column, wide[key], from, count, values);
      cover(key, count);
      int mask = (1 << bits[key]) - 1;
      for (int i = 0, shift = bits[key]; i < count; i++) {
        stepCells[i] = stepCells[i] << shift | ((int) values[i] & mask);
      }
    }
    if (totalBits != bitsBefore) {
      return false;
    }
    cells = cells.length == 0 ? new int[1 << totalBits] : cells;
    int missing = 0;
    for (int i = 0; i < count; i++) {
      groups[i] = cells[stepCells[i]] - 1;
      missing |= groups[i];
    }
    for (int i = 0; missing < 0 && i < count; i++) {
      if (groups[i] < 0) {
        groups[i] = search.applyAsInt(from + i);
        cells[stepCells[i]] = groups[i] + 1;
      }
    }
    return true;
  }

  /** Stretches a column's range over the values, and forgets all keys if that takes more bits. */
  private void cover(int key, int count) {
    long low = least[key];
    long high = most[key];
    for (int i = 0; i < count; i++) {
      if (values[i] < low || values[i] > high) {
        low = Math.min(low, values[i]);
        high = Math.max(high, values[i]);
      }
    }
    least[key] = low;
    most[key] = high;
    int needed = Long.SIZE - Long.numberOfLeadingZeros(high - low);
    if (count > 0 && needed != bits[key]) {
      totalBits += needed - bits[key];
      bits[key] = needed;
      cells = new int[0];
    }
  }

  long heapBytes() {
    return 4L * cells.length;
  }

  void clear() {
    Arrays.fill(least, Long.MAX_VALUE);
    Arrays.fill(most, Long.MIN_VALUE);
    Arrays.fill(bits, 0);
    totalBits = 0;
    cells = new int[0];
  }
}
