package io.sketchcube.function;

import io.sketchcube.SketchException;
import io.sketchcube.bitmap.BitmapBuilder;

/** {@code rb_build}. */
final class BitmapBuild extends BitmapUnion implements NumberInput<BitmapBuilder> {
  /** The space of the first row that gave one. Only ids of that space pass as bare numbers. */
  private long usualSpace;

  private boolean hasSpace;

  @Override
  public boolean takesSketches() {
    return false;
  }

  @Override
  public boolean isNumber(Arguments row) {
    if (row.count() == 1) {
      return true;
    }
    usualSpace = hasSpace ? usualSpace : space(row);
    hasSpace = true;
    return space(row) == usualSpace;
  }

  @Override
  public long number(Arguments row) {
    return row.integer(0);
  }

  @Override
  public void numbersOfIntegers(long[] values, int count) {
    // An id is its own number.
  }

  @Override
  public void addAll(BitmapBuilder state, long[] ids, int from, int until) {
    state.addAll(ids, from, until, usualSpace);
  }

  @Override
  public long update(BitmapBuilder state, Arguments row) {
    long before = state.heapBytes();
    if (!row.isNull(0)) {
      state.add(row.integer(0), row.count() > 1 ? space(row) : 0);
    }
    return state.heapBytes() - before;
  }

  private static long space(Arguments row) {
    if (row.isNull(1)) {
      throw new SketchException(
          "the space of id " + row.integer(0) + " is NULL. Give its dict_space, or 0 for a raw id");
    }
    return row.integer(1);
  }
}
