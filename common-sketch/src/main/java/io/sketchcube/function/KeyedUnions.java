package io.sketchcube.function;

import static java.util.Objects.requireNonNull;

import io.sketchcube.SketchException;
import io.sketchcube.bitmap.Bitmap;
import io.sketchcube.bitmap.BitmapBuilder;
import io.sketchcube.format.Slice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Unions the bitmaps of each key in a constant array, and derives a result from those unions:
 * {@code rb_intersect_keys}, {@code rb_retention} and {@code rb_funnel}.
 */
final class KeyedUnions implements Aggregation<KeyedUnions.State> {
  private final List<?> keys;
  private final Map<Object, Integer> slots = new HashMap<>();
  private final boolean textKeys;
  private final Function<List<Bitmap>, Object> result;

  static final class State {
    private final @Nullable BitmapBuilder[] unions;
    private long heapBytes;

    private State(int slots) {
      unions = new BitmapBuilder[slots];
      heapBytes = 48 + 4L * slots;
    }

    private void merge(int slot, Slice bytes) {
      BitmapBuilder union = unions[slot];
      if (union == null) {
        union = new BitmapBuilder();
        unions[slot] = union;
      } else {
        heapBytes -= union.heapBytes();
      }
      union.merge(bytes.array(), bytes.offset(), bytes.length());
      heapBytes += union.heapBytes();
    }
  }

  KeyedUnions(List<Object> constants, Function<List<Bitmap>, Object> result) {
    this.keys = (List<?>) constants.get(0);
    this.textKeys = keys.get(0) instanceof String;
    this.result = result;
    keys.forEach(key -> slots.putIfAbsent(key, slots.size()));
  }

  /** A key of another type would match no row, and give a plausible zero. */
  static void checkKeys(List<SqlType> types, List<Object> constants) {
    if (((List<?>) constants.get(0)).isEmpty()) {
      throw new SketchException("keys is empty. List at least one key");
    }
    SqlType key = types.get(1);
    SqlType listed = types.get(2).element();
    if (!key.is(SqlType.Kind.NULL)
        && key.kind() != listed.kind()
        && !(key.isInteger() && listed.isInteger())) {
      throw SketchException.of(
          "key is %s, but keys holds %s. Write the keys in the key's type, as in array('a'),"
              + " array(1) or array(DATE '2026-03-01')",
          key, listed);
    }
  }

  static byte[] intersection(List<Bitmap> sets) {
    return sets.stream().reduce(Bitmap::and).orElse(Bitmap.EMPTY).toBytes();
  }

  static long[] retention(List<Bitmap> sets) {
    return sets.stream().mapToLong(sets.get(0)::andCount).toArray();
  }

  static long[] funnel(List<Bitmap> sets) {
    long[] counts = new long[sets.size()];
    Bitmap left = sets.get(0);
    for (int step = 0; step < counts.length; step++) {
      left = step == 0 ? left : left.and(sets.get(step));
      counts[step] = left.count();
    }
    return counts;
  }

  @Override
  public State create() {
    return new State(slots.size());
  }

  @Override
  public long update(State state, Arguments row) {
    long before = state.heapBytes;
    Integer slot =
        row.isNull(0) || row.isNull(1) ? null : slots.get(Parameter.key(row, 1, textKeys));
    if (slot != null) {
      state.merge(slot, row.bytes(0));
    }
    return state.heapBytes - before;
  }

  @Override
  public void merge(State state, byte[] bytes, int offset, int length) {
    List<Slice> parts = Parts.split(bytes, offset, length);
    for (int slot = 0; slot < parts.size(); slot++) {
      if (parts.get(slot).length() > 0) {
        state.merge(slot, parts.get(slot));
      }
    }
  }

  @Override
  public byte[] save(State state) {
    List<byte[]> parts = new ArrayList<>();
    for (BitmapBuilder union : state.unions) {
      parts.add(union == null ? new byte[0] : union.toBytes());
    }
    return Parts.join(parts);
  }

  @Override
  public Object finish(State state) {
    List<Bitmap> sets = new ArrayList<>();
    for (Object key : keys) {
      BitmapBuilder union = state.unions[requireNonNull(slots.get(key))];
      sets.add(union == null ? Bitmap.EMPTY : union.build());
    }
    return result.apply(Sketches.ofOneSpace(sets));
  }

  @Override
  public long heapBytes(State state) {
    return state.heapBytes;
  }

  @Override
  public long grownHeapBytes() {
    return slots.size() * Aggregation.super.grownHeapBytes();
  }
}
