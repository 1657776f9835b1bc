package io.sketchcube.function;

import io.sketchcube.bitmap.Bitmap;
import io.sketchcube.bitmap.BitmapBuilder;
import io.sketchcube.format.Slice;
import io.sketchcube.hll.Hll;
import java.util.List;

/** Reads sketch arguments. A NULL is the empty set. */
final class Sketches {
  private Sketches() {}

  static Hll hll(Arguments arguments, int index) {
    Hll sketch = new Hll();
    mergeInto(sketch, arguments, index);
    return sketch;
  }

  static void mergeInto(Hll sketch, Arguments arguments, int index) {
    if (!arguments.isNull(index)) {
      Slice bytes = arguments.bytes(index);
      sketch.merge(bytes.array(), bytes.offset(), bytes.length());
    }
  }

  static Bitmap bitmap(Arguments arguments, int index) {
    return arguments.isNull(index) ? Bitmap.EMPTY : bitmap(arguments.bytes(index));
  }

  static Bitmap bitmap(Slice bytes) {
    return Bitmap.fromBytes(bytes.array(), bytes.offset(), bytes.length());
  }

  /** Checks all sets up front, since an intersection that turns empty forgets its space. */
  static List<Bitmap> ofOneSpace(List<Bitmap> sets) {
    sets.stream()
        .filter(ids -> ids.count() > 0)
        .findFirst()
        .ifPresent(first -> sets.forEach(first::requireSameSpace));
    return sets;
  }

  static void mergeInto(BitmapBuilder builder, Arguments arguments, int index) {
    if (!arguments.isNull(index)) {
      Slice bytes = arguments.bytes(index);
      builder.merge(bytes.array(), bytes.offset(), bytes.length());
    }
  }
}
