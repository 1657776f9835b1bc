package io.sketchcube.bitmap;

import static io.sketchcube.format.SketchKind.BITMAP;

import io.sketchcube.SketchException;
import io.sketchcube.format.LittleEndian;
import io.sketchcube.format.SketchKind;
import java.util.PrimitiveIterator;

/**
 * The stored forms of a bitmap, as docs/format.md gives them. {@link #check} is the one decoder:
 * the readers below trust only bytes that have passed it.
 */
final class BitmapFormat {
  static final int LIST = 2;
  static final int ROARING = 3;

  private static final int FLAGS_AT = 4;
  private static final int HAS_SPACE = 0x80;
  private static final int COUNT_BYTES_SHIFT = 4;
  private static final int WIDTH_MASK = 0x0F;

  /** No portable 64-bit Roaring bitmap is shorter. */
  private static final int MIN_ROARING_BYTES = 27;

  private BitmapFormat() {}

  /** Checks a whole value, and returns its number of ids. */
  static long check(byte[] bytes, int offset, int length) {
    int encoding = BITMAP.encoding(bytes, offset, length);
    if (encoding == SketchKind.EMPTY) {
      BITMAP.requireLength(SketchKind.HEADER_BYTES, length);
      return 0;
    }
    BITMAP.requireAtLeast(FLAGS_AT + 1, length);
    BITMAP.requireAtLeast(bodyAt(bytes, offset) - offset, length);
    if (encoding == LIST) {
      return checkList(bytes, offset, length);
    }
    if (encoding != ROARING || (bytes[offset + FLAGS_AT] & (HAS_SPACE - 1)) != 0) {
      throw BITMAP.damaged("its encoding is unknown");
    }
    RoaringReader reader = reader(bytes, offset + length);
    int at = reader.need(bodyAt(bytes, offset), 8);
    long previous = -1;
    for (long left = LittleEndian.getLong(bytes, at - 8); left != 0; left--) {
      int start = reader.need(at, 4);
      long high = LittleEndian.get(bytes, at, 4);
      long before = reader.count();
      at = reader.check(start);
      if (high <= previous || reader.count() == before) {
        throw BITMAP.damaged("bucket " + high + " is empty or out of order");
      }
      previous = high;
    }
    BITMAP.requireLength(at - offset, length);
    if (reader.count() == 0) {
      throw BITMAP.damaged("it has no buckets");
    }
    return reader.count();
  }

  private static long checkList(byte[] bytes, int offset, int length) {
    int width = width(bytes, offset);
    int countBytes = countBytes(bytes, offset);
    if (width < 1 || width > 8 || countBytes < 1 || countBytes > 4) {
      throw BITMAP.damaged("its ids take " + width + " bytes and its count " + countBytes);
    }
    int first = bodyAt(bytes, offset) + countBytes;
    BITMAP.requireAtLeast(first - offset, length);
    long count = LittleEndian.get(bytes, first - countBytes, countBytes);
    BITMAP.requireLength(first - offset + count * width, length);
    boolean ascends = count > 0;
    long previous = ascends ? id(bytes, first, width) : 0;
    for (int at = first + width; at < offset + length; at += width) {
      long id = id(bytes, at, width);
      ascends &= id > previous;
      previous = id;
    }
    if (!ascends) {
      throw BITMAP.damaged("its ids are missing or out of order");
    }
    return count;
  }

  static boolean isList(byte[] bytes, int offset) {
    return bytes[offset + 3] == LIST;
  }

  static long space(byte[] bytes, int offset) {
    return hasSpace(bytes, offset) ? LittleEndian.getLong(bytes, offset + FLAGS_AT + 1) : 0;
  }

  /** Copies {@code count} ids of a list, from position {@code first} on. */
  static void readList(byte[] bytes, int offset, int first, int count, long[] out, int outAt) {
    int width = width(bytes, offset);
    int at = bodyAt(bytes, offset) + countBytes(bytes, offset) + first * width;
    for (int i = 0; i < count; i++, at += width) {
      out[outAt + i] = id(bytes, at, width);
    }
  }

  /** Passes on the chunks of a Roaring value, in signed order. */
  static void readRoaring(byte[] bytes, int offset, int length, StoredChunks sink) {
    int end = offset + length;
    RoaringReader reader = reader(bytes, end);
    int first = bodyAt(bytes, offset) + 8;
    int negatives = first;
    if (LittleEndian.getLong(bytes, first - 8) > 1) {
      while (negatives < end && LittleEndian.getInt(bytes, negatives) >= 0) {
        negatives = reader.read(negatives + 4, 0, null);
      }
    }
    for (int at = negatives; at < end; ) {
      at = reader.read(at + 4, LittleEndian.getInt(bytes, at), sink);
    }
    for (int at = first; at < negatives; ) {
      at = reader.read(at + 4, LittleEndian.getInt(bytes, at), sink);
    }
  }

  static byte[] write(Bitmap bitmap) {
    long count = bitmap.count();
    if (count == 0) {
      return BITMAP.allocate(SketchKind.EMPTY, SketchKind.HEADER_BYTES);
    }
    int width = Math.max(signedBytes(bitmap.min()), signedBytes(bitmap.max()));
    int countBytes = (71 - Long.numberOfLeadingZeros(count)) / 8;
    long listBytes = countBytes + count * width;
    if (listBytes > MIN_ROARING_BYTES && !plainlyScattered(bitmap, listBytes)) {
      RoaringWriter roaring = new RoaringWriter(bitmap);
      if (8 + roaring.bytes() < listBytes) {
        byte[] bytes = start(ROARING, 0, bitmap.space(), 8 + roaring.bytes());
        roaring.write(bytes, LittleEndian.put(bytes, bodyAt(bytes, 0), 8, roaring.buckets()));
        return bytes;
      }
    }
    byte[] bytes = start(LIST, countBytes << COUNT_BYTES_SHIFT | width, bitmap.space(), listBytes);
    int at = LittleEndian.put(bytes, bodyAt(bytes, 0), countBytes, count);
    if (bitmap.looseCount == count) {
      for (int i = 0; i < bitmap.looseCount; i++) {
        at = putId(bytes, at, width, bitmap.loose[i]);
      }
    } else {
      for (PrimitiveIterator.OfLong ids = bitmap.iterator(); ids.hasNext(); ) {
        at = putId(bytes, at, width, ids.nextLong());
      }
    }
    return bytes;
  }

  /** Whether a quick lower bound already shows that Roaring would be no smaller than a list. */
  private static boolean plainlyScattered(Bitmap bitmap, long listBytes) {
    long chunks = 0;
    long buckets = 0;
    long gaps = 0;
    for (int i = 1; i < bitmap.looseCount; i++) {
      long change = bitmap.loose[i] ^ bitmap.loose[i - 1];
      // Signs stand in for branches, which would be mispredicted.
      chunks += -(change >>> 16) >>> 63;
      buckets += -(change >>> 32) >>> 63;
      gaps += -((bitmap.loose[i] - bitmap.loose[i - 1]) >>> 5) >>> 63;
    }
    // An id after a gap of 32 takes two bytes in any container. All but three chunks of a bucket
    // have an offset beside their key and count.
    long offsets = Math.max(0, chunks - 3 * (buckets + 1));
    return 2 * gaps + 4 * (chunks + offsets) + 9 * buckets >= listBytes;
  }

  private static int putId(byte[] bytes, int at, int width, long id) {
    if (bytes.length - at < 8) {
      return LittleEndian.put(bytes, at, width, id);
    }
    LittleEndian.putLong(bytes, at, id); // The next id overwrites the surplus.
    return at + width;
  }

  private static byte[] start(int encoding, int flags, long space, long bodyBytes) {
    Bitmap.checkSize(bodyBytes);
    byte[] bytes = BITMAP.allocate(encoding, FLAGS_AT + 1 + (space == 0 ? 0 : 8) + (int) bodyBytes);
    bytes[FLAGS_AT] = (byte) (flags | (space == 0 ? 0 : HAS_SPACE));
    if (space != 0) {
      LittleEndian.putLong(bytes, FLAGS_AT + 1, space);
    }
    return bytes;
  }

  private static RoaringReader reader(byte[] bytes, int end) {
    return new RoaringReader(bytes, end, BitmapFormat::damaged);
  }

  private static SketchException damaged(String fault) {
    return BITMAP.damaged(fault);
  }

  private static int signedBytes(long id) {
    return (72 - Long.numberOfLeadingZeros(id ^ id >> 63)) / 8;
  }

  private static long id(byte[] bytes, int at, int width) {
    int unused = 64 - 8 * width;
    // The word that ends with the id needs only one shift.
    return at + width >= 8
        ? LittleEndian.getLong(bytes, at + width - 8) >> unused
        : LittleEndian.get(bytes, at, width) << unused >> unused;
  }

  private static boolean hasSpace(byte[] bytes, int offset) {
    return (bytes[offset + FLAGS_AT] & HAS_SPACE) != 0;
  }

  static int bodyAt(byte[] bytes, int offset) {
    return offset + FLAGS_AT + 1 + (hasSpace(bytes, offset) ? 8 : 0);
  }

  private static int width(byte[] bytes, int offset) {
    return bytes[offset + FLAGS_AT] & WIDTH_MASK;
  }

  private static int countBytes(byte[] bytes, int offset) {
    return (bytes[offset + FLAGS_AT] & (HAS_SPACE - 1)) >>> COUNT_BYTES_SHIFT;
  }
}
