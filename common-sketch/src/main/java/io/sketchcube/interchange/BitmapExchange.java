package io.sketchcube.interchange;

import io.sketchcube.SketchException;
import io.sketchcube.bitmap.Bitmap;
import io.sketchcube.bitmap.RoaringExport;
import io.sketchcube.format.ForeignBytes;
import io.sketchcube.format.Slice;

/**
 * The formats in which other systems store bitmaps.
 *
 * <p>A 64-bit format holds a negative id as the unsigned number with the same bits. A narrower one
 * refuses ids outside its type. No format keeps the id space.
 */
public enum BitmapExchange {
  /** Portable 32-bit Roaring. */
  ROARING32(IdType.UINT32),
  /** Portable 64-bit Roaring. */
  ROARING64(IdType.INT64),
  /** Doris' BITMAP type. */
  DORIS(IdType.INT64),
  /** StarRocks' BITMAP type, which is Doris'. */
  STARROCKS(IdType.INT64),
  /** ClickHouse's {@code groupBitmap} state of a UInt8. */
  CLICKHOUSE8(IdType.UINT8),
  /** ClickHouse's {@code groupBitmap} state of a UInt16. */
  CLICKHOUSE16(IdType.UINT16),
  /** ClickHouse's {@code groupBitmap} state of a UInt32. */
  CLICKHOUSE32(IdType.UINT32),
  /** ClickHouse's {@code groupBitmap} state of a UInt64 or Int64. */
  CLICKHOUSE64(IdType.INT64),
  /** ClickHouse's {@code groupBitmap} state of an Int8. */
  CLICKHOUSE_INT8(IdType.INT8),
  /** ClickHouse's {@code groupBitmap} state of an Int16. */
  CLICKHOUSE_INT16(IdType.INT16),
  /** ClickHouse's {@code groupBitmap} state of an Int32. */
  CLICKHOUSE_INT32(IdType.INT32),
  /** Kylin's precise count, of 32 or 64 bits. It can only be read. */
  KYLIN(IdType.INT64);

  private final String sqlName = Names.of(this);
  private final IdType type;

  BitmapExchange(IdType type) {
    this.type = type;
  }

  /** Finds a format by its name in SQL, in any letter case. */
  public static BitmapExchange named(String name) {
    return Names.find(values(), "bitmap", name);
  }

  /** Reads a value as raw ids. */
  public Bitmap read(byte[] bytes) {
    Input input = new Input(bytes, toString());
    try {
      return decode(input);
    } catch (SketchException e) {
      if (ForeignBytes.isRoaring64Bitmap(bytes, 0, bytes.length)) {
        throw SketchException.of(
            "expected a '%s' value, but this is %s", this, ForeignBytes.ROARING64_BITMAP);
      }
      throw e;
    }
  }

  private Bitmap decode(Input input) {
    switch (this) {
      case ROARING32:
      case ROARING64:
        return Buckets.portable(input, type);
      case DORIS:
      case STARROCKS:
        Buckets ids = new Buckets(input);
        DorisBitmap.read(input, ids);
        return ids.finish();
      case KYLIN:
        return KylinBitmap.read(input);
      default:
        return ClickHouseBitmap.read(input, type);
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
    if (type != IdType.INT64 && !(type == IdType.UINT32 && ids.fits32Bits())) {
      requireRange(ids.bitmap());
    }
    switch (this) {
      case ROARING32:
        return ids.low().copy();
      case ROARING64:
        return new Output().number(8, ids.buckets()).followedBy(ids.all());
      case DORIS:
      case STARROCKS:
        return DorisBitmap.write(ids);
      default:
        return ClickHouseBitmap.write(ids, type);
    }
  }

  private void requireRange(Bitmap ids) {
    if (!type.holds(ids)) {
      throw SketchException.of(
          "the format '%s' holds ids from %s to %s, but the bitmap has %s. Use '%s'",
          this,
          type.min,
          type.max,
          ids.min() < type.min ? ids.min() : ids.max(),
          this == ROARING32 ? ROARING64 : CLICKHOUSE64);
    }
  }

  /** Refuses a format that can only be read. */
  public void requireWritable() {
    if (this == KYLIN) {
      throw new SketchException(
          "'kylin' bitmaps can only be imported, because Kylin's hold ids of its own dictionaries."
              + " Use 'roaring64'");
    }
  }

  /** The format's name in SQL. */
  @Override
  public String toString() {
    return sqlName;
  }
}
