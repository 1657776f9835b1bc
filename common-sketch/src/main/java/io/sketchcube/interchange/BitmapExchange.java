package io.sketchcube.interchange;

import io.sketchcube.SketchException;
import io.sketchcube.bitmap.Bitmap;
import io.sketchcube.bitmap.RoaringExport;
import io.sketchcube.format.Slice;
import java.util.Arrays;

/**
 * The formats in which other systems store bitmaps.
 *
 * <p>A 64-bit format holds a negative id as the unsigned number with the same bits. A 32-bit format
 * holds the ids from 0 to 2^32 - 1, and refuses others. No format keeps the id space.
 */
public enum BitmapExchange {
  /** Portable 32-bit Roaring. */
  ROARING32,
  /** Portable 64-bit Roaring. */
  ROARING64,
  /** Doris' BITMAP type. */
  DORIS,
  /** StarRocks' BITMAP type, which is Doris'. */
  STARROCKS,
  /** ClickHouse's {@code groupBitmap} state of a UInt32. */
  CLICKHOUSE32,
  /** ClickHouse's {@code groupBitmap} state of a UInt64 or Int64. */
  CLICKHOUSE64,
  /** Kylin's precise count, of 32 or 64 bits. It can only be read. */
  KYLIN;

  private static final int MAX_CLICKHOUSE_LIST = 32;

  /** Finds a format by its name in SQL, in any letter case. */
  public static BitmapExchange named(String name) {
    return Names.find(values(), "bitmap", name);
  }

  /** Reads a value as raw ids. */
  public Bitmap read(byte[] bytes) {
    Input input = new Input(bytes, toString());
    if (this == KYLIN) {
      return KylinBitmap.read(input);
    }
    Buckets ids = new Buckets(input);
    if (this == DORIS || this == STARROCKS) {
      DorisBitmap.read(input, ids);
    } else if (this == ROARING32 || this == ROARING64) {
      readRoaring(input, ids);
    } else {
      readClickHouse(input, ids);
    }
    return ids.finish();
  }

  private void readRoaring(Input input, Buckets ids) {
    if (is32Bits()) {
      ids.roaring(0);
    } else {
      ids.ascending(input.number(8), ids::roaring);
    }
  }

  private void readClickHouse(Input input, Buckets ids) {
    int form = input.u8();
    long size = input.varint();
    if (form == 0) {
      input.require(size <= MAX_CLICKHOUSE_LIST, "its list is too long");
      ids.plain(size, is32Bits() ? 4 : 8, 0);
    } else {
      input.require(form == 1 && size == input.remaining(), "its form or its length is wrong");
      readRoaring(input, ids);
    }
  }

  /** Writes a bitmap. */
  public byte[] write(Bitmap ids) {
    byte[] stored = ids.toBytes();
    return write(stored, 0, stored.length);
  }

  /** Writes a stored bitmap, which is faster than decoding it first. */
  public byte[] write(byte[] stored, int offset, int length) {
    requireWritable();
    RoaringExport ids = new RoaringExport(new Slice().set(stored, offset, length));
    if (is32Bits() && !ids.fits32Bits()) {
      Bitmap all = ids.bitmap();
      throw SketchException.of(
          "the format '%s' holds ids from 0 to 4294967295, but the bitmap has %s. Use '%s'",
          this, all.min() < 0 ? all.min() : all.max(), toString().replace("32", "64"));
    }
    if (this == DORIS || this == STARROCKS) {
      return DorisBitmap.write(ids);
    }
    Output output = new Output();
    Slice body = is32Bits() ? ids.low() : ids.all();
    if (this == CLICKHOUSE32 || this == CLICKHOUSE64) {
      if (ids.count() <= MAX_CLICKHOUSE_LIST) {
        output.u8(0).varint((int) ids.count());
        Arrays.stream(ids.bitmap().toArray()).forEach(id -> output.number(is32Bits() ? 4 : 8, id));
        return output.toBytes();
      }
      output.u8(1).varint(body.length() + (is32Bits() ? 0 : 8));
    }
    return (is32Bits() ? output : output.number(8, ids.buckets())).followedBy(body);
  }

  /** Refuses a format that can only be read. */
  public void requireWritable() {
    if (this == KYLIN) {
      throw new SketchException(
          "'kylin' bitmaps can only be imported, because Kylin's hold ids of its own dictionaries."
              + " Use 'roaring64'");
    }
  }

  private boolean is32Bits() {
    return this == ROARING32 || this == CLICKHOUSE32;
  }

  /** The format's name in SQL. */
  @Override
  public String toString() {
    return Names.of(this);
  }
}
