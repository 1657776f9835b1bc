package io.sketchcube.function;

import io.sketchcube.hll.Hll;
import io.sketchcube.hll.HllParts;

/** {@code hll_union}, and the state that {@link HllBuild} shares. */
class HllUnion implements Aggregation<Hll> {
  @Override
  public Hll create() {
    return new Hll();
  }

  @Override
  public long update(Hll state, Arguments row) {
    long before = HllParts.heapBytes(state);
    Sketches.mergeInto(state, row, 0);
    return HllParts.heapBytes(state) - before;
  }

  @Override
  public boolean takesSketches() {
    return true;
  }

  @Override
  public final void merge(Hll state, byte[] bytes, int offset, int length) {
    state.merge(bytes, offset, length);
  }

  @Override
  public final byte[] save(Hll state) {
    return state.toBytes();
  }

  @Override
  public final long count(Hll state) {
    return state.estimate();
  }

  @Override
  public final long heapBytes(Hll state) {
    return HllParts.heapBytes(state);
  }
}
