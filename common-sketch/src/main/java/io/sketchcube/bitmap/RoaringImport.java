package io.sketchcube.bitmap;

import io.sketchcube.SketchException;
import java.util.Arrays;
import java.util.function.Function;

/** Internal: builds a bitmap from the 32-bit Roaring bitmaps and plain ids in another format. */
public final class RoaringImport {
  private final RoaringReader reader;
  private final Function<String, SketchException> damaged;

  /** Each high half, above where its bitmap starts. */
  private long[] buckets = new long[4];

  private int bucketCount;
  private final BitmapBuilder plain = new BitmapBuilder();
  private long plainCount;

  public RoaringImport(byte[] bytes, Function<String, SketchException> damaged) {
    this.reader = new RoaringReader(bytes, bytes.length, damaged);
    this.damaged = damaged;
  }

  /** Checks the bitmap of the ids with the given high half, and returns where it ends. */
  public int bucket(int high, int start) {
    if (bucketCount == buckets.length) {
      buckets = Arrays.copyOf(buckets, 2 * bucketCount);
    }
    buckets[bucketCount++] = (long) high << 32 | start;
    return reader.check(start);
  }

  public void id(long id) {
    plain.add(id);
    plainCount++;
  }

  public Bitmap finish() {
    BitmapAssembler assembler = new BitmapAssembler();
    LongSorter.sort(buckets, 0, bucketCount);
    for (int i = 0; i < bucketCount; i++) {
      int high = (int) (buckets[i] >> 32);
      if (i > 0 && high == buckets[i - 1] >> 32) {
        throw damaged.apply("the high half " + Integer.toUnsignedString(high) + " occurs twice");
      }
      reader.read((int) buckets[i], high, assembler);
    }
    Bitmap ids = assembler.finish(0);
    ids = plainCount == 0 ? ids : ids.or(plain.build());
    if (ids.count() != reader.count() + plainCount) {
      throw damaged.apply("an id occurs twice");
    }
    return ids;
  }
}
