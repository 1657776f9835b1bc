package io.sketchcube.function;

import io.sketchcube.bitmap.BitmapBuilder;

/** {@code rb_union}, and the state that {@link BitmapBuild} shares. */
class BitmapUnion implements Aggregation<BitmapBuilder> {
  @Override
  public final BitmapBuilder create() {
    return new BitmapBuilder();
  }

  @Override
  public final BitmapBuilder createRoomy() {
    return BitmapBuilder.roomy();
  }

  @Override
  public long update(BitmapBuilder state, Arguments row) {
    long before = state.heapBytes();
    Sketches.mergeInto(state, row, 0);
    return state.heapBytes() - before;
  }

  @Override
  public boolean takesSketches() {
    return true;
  }

  @Override
  public final void merge(BitmapBuilder state, byte[] bytes, int offset, int length) {
    state.merge(bytes, offset, length);
  }

  @Override
  public final byte[] save(BitmapBuilder state) {
    return state.toBytes();
  }

  @Override
  public final long count(BitmapBuilder state) {
    return state.count();
  }

  @Override
  public final long heapBytes(BitmapBuilder state) {
    return state.heapBytes();
  }
}
