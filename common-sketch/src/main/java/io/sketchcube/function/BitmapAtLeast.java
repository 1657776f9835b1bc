package io.sketchcube.function;

import static java.util.stream.Collectors.toList;

import io.sketchcube.bitmap.Bitmap;
import io.sketchcube.bitmap.IdCounter;
import io.sketchcube.format.Slice;
import java.util.List;

/** {@code rb_at_least}. Its constant is k. */
final class BitmapAtLeast implements Aggregation<IdCounter> {
  private final long least;

  BitmapAtLeast(List<Object> constants) {
    least = (Long) constants.get(0);
  }

  @Override
  public IdCounter create() {
    return new IdCounter(least);
  }

  @Override
  public long update(IdCounter state, Arguments row) {
    long before = state.heapBytes();
    if (!row.isNull(0)) {
      add(state, row.bytes(0), 0);
    }
    return state.heapBytes() - before;
  }

  @Override
  public boolean takesSketches() {
    return true;
  }

  @Override
  public void add(IdCounter state, byte[] bytes, int offset, int length) {
    state.add(bytes, offset, length, 0);
  }

  @Override
  public void merge(IdCounter state, byte[] bytes, int offset, int length) {
    List<Slice> planes = Parts.split(bytes, offset, length);
    for (int plane = 0; plane < planes.size(); plane++) {
      add(state, planes.get(plane), plane);
    }
  }

  private static void add(IdCounter state, Slice bitmap, int plane) {
    state.add(bitmap.array(), bitmap.offset(), bitmap.length(), plane);
  }

  @Override
  public byte[] save(IdCounter state) {
    return Parts.join(state.planes().stream().map(Bitmap::toBytes).collect(toList()));
  }

  @Override
  public Object finish(IdCounter state) {
    return state.frequent().toBytes();
  }

  @Override
  public long count(IdCounter state) {
    return state.frequent().count();
  }

  @Override
  public long heapBytes(IdCounter state) {
    return state.heapBytes();
  }
}
