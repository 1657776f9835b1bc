package io.sketchcube.bitmap;

import io.sketchcube.SketchException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.PrimitiveIterator;
import org.roaringbitmap.Container;

/**
 * An immutable, exact set of signed 64-bit ids.
 *
 * <pre>{@code
 * Bitmap returned = Bitmap.fromBytes(monday).and(Bitmap.fromBytes(tuesday));
 * returned.count();
 * }</pre>
 *
 * <p>A bitmap records its <em>id space</em>: the fingerprint of the dictionary that its ids come
 * from, or 0 for raw ids. Non-empty bitmaps of different spaces do not combine.
 */
public final class Bitmap {
  /** The most that one bitmap may take, stored or while it is built. */
  public static final long MAX_BYTES = 1L << 30;

  /** The most items that are listed in one array. */
  public static final int MAX_LISTED = 10_000_000;

  static final long[] NO_LONGS = {};
  static final Container[] NO_CONTAINERS = {};

  /** The set of no ids. */
  public static final Bitmap EMPTY = new Bitmap(0, NO_LONGS, 0, NO_LONGS, NO_CONTAINERS);

  // A chunk is either among the loose ids or in a container, never both. Both ascend.
  final long[] loose;
  final int looseCount;
  final long[] keys;
  final Container[] containers;

  private final long space;
  private final long count;

  Bitmap(long space, long[] loose, int looseCount, long[] keys, Container[] containers) {
    long total = looseCount;
    for (Container container : containers) {
      total += container.getCardinality();
    }
    this.count = total;
    this.space = total == 0 ? 0 : space;
    this.loose = loose;
    this.looseCount = looseCount;
    this.keys = keys;
    this.containers = containers;
  }

  /** The set of the given raw ids. */
  public static Bitmap of(long... ids) {
    BitmapBuilder builder = new BitmapBuilder();
    for (long id : ids) {
      builder.add(id);
    }
    return builder.build();
  }

  /** Reads a stored bitmap, or throws {@link SketchException} if the bytes are not one. */
  public static Bitmap fromBytes(byte[] bytes) {
    return fromBytes(bytes, 0, bytes.length);
  }

  /** Reads a bitmap stored in part of an array. */
  public static Bitmap fromBytes(byte[] bytes, int offset, int length) {
    long count = BitmapFormat.check(bytes, offset, length);
    if (count == 0) {
      return EMPTY;
    }
    long space = BitmapFormat.space(bytes, offset);
    if (BitmapFormat.isList(bytes, offset)) {
      long[] ids = new long[(int) count];
      BitmapFormat.readList(bytes, offset, 0, ids.length, ids, 0);
      return new Bitmap(space, ids, ids.length, NO_LONGS, NO_CONTAINERS);
    }
    BitmapAssembler assembler = new BitmapAssembler();
    BitmapFormat.readRoaring(bytes, offset, length, assembler);
    return assembler.finish(space);
  }

  /** Checks a stored bitmap and counts its ids, without building it. */
  public static long countOf(byte[] bytes, int offset, int length) {
    return BitmapFormat.check(bytes, offset, length);
  }

  /** Refuses a stored bitmap whose ids are not of the given space. */
  public static void requireSpace(byte[] bytes, long space) {
    if (countOf(bytes, 0, bytes.length) > 0 && BitmapFormat.space(bytes, 0) != space) {
      throw mixedSpaces(BitmapFormat.space(bytes, 0), space);
    }
  }

  /** The stored form, which depends only on the ids and their space. */
  public byte[] toBytes() {
    return BitmapFormat.write(this);
  }

  /** The number of ids. */
  public long count() {
    return count;
  }

  /** The id space, which is 0 for raw ids and for the empty set. */
  public long space() {
    return space;
  }

  /** The same ids, labelled with another id space. */
  public Bitmap withSpace(long newSpace) {
    return new Bitmap(newSpace, loose, looseCount, keys, containers);
  }

  /** Refuses a set of another id space, unless one of the two is empty. */
  public void requireSameSpace(Bitmap other) {
    if (count > 0 && other.count > 0 && space != other.space) {
      throw mixedSpaces(space, other.space);
    }
  }

  /** Whether the set holds an id. */
  public boolean contains(long id) {
    int at = Arrays.binarySearch(keys, id >> 16);
    return at >= 0
        ? containers[at].contains((char) id)
        : Arrays.binarySearch(loose, 0, looseCount, id) >= 0;
  }

  /** The smallest id, of a set that is not empty. */
  public long min() {
    requireIds();
    return Math.min(
        looseCount == 0 ? Long.MAX_VALUE : loose[0],
        keys.length == 0 ? Long.MAX_VALUE : keys[0] << 16 | containers[0].first());
  }

  /** The largest id, of a set that is not empty. */
  public long max() {
    requireIds();
    int last = keys.length - 1;
    return Math.max(
        looseCount == 0 ? Long.MIN_VALUE : loose[looseCount - 1],
        last < 0 ? Long.MIN_VALUE : keys[last] << 16 | containers[last].last());
  }

  /** The ids in ascending order, one at a time. */
  public PrimitiveIterator.OfLong iterator() {
    return new ChunkCursor(this).ids();
  }

  /** The ids in ascending order, if there are at most {@link #MAX_LISTED}. */
  public long[] toArray() {
    if (count > MAX_LISTED) {
      throw SketchException.of(
          "the bitmap has %s ids, and an array may list %s. Stream them with rb_explode, or take a"
              + " part with rb_page",
          count, MAX_LISTED);
    }
    if (keys.length == 0) {
      return Arrays.copyOf(loose, looseCount);
    }
    long[] ids = new long[(int) count];
    int at = 0;
    for (ChunkCursor chunk = new ChunkCursor(this); chunk.exists(); chunk.advance()) {
      at = chunk.copyTo(ids, at);
    }
    return ids;
  }

  /** The ids in either set. */
  public Bitmap or(Bitmap other) {
    return SetOperation.OR.apply(this, other);
  }

  /** The ids in both sets. */
  public Bitmap and(Bitmap other) {
    return SetOperation.AND.apply(this, other);
  }

  /** The ids in exactly one of the sets. */
  public Bitmap xor(Bitmap other) {
    return SetOperation.XOR.apply(this, other);
  }

  /** The ids of this set that the other lacks. */
  public Bitmap andNot(Bitmap other) {
    return SetOperation.AND_NOT.apply(this, other);
  }

  /** The number of ids in both sets. */
  public long andCount(Bitmap other) {
    return SetOperation.countShared(this, other);
  }

  /** The ids from {@code from}, inclusive, to {@code until}, exclusive. */
  public Bitmap range(long from, long until) {
    long first = rank(from);
    return page(first, Math.max(0, rank(until) - first));
  }

  /** At most {@code limit} ids, after the {@code offset} smallest. */
  public Bitmap page(long offset, long limit) {
    if (offset < 0 || limit < 0) {
      throw new SketchException(
          (offset < 0 ? "offset " + offset : "limit " + limit) + " is negative. Give 0 or more");
    }
    if (keys.length == 0) {
      int from = (int) Math.min(offset, count);
      long[] ids = Arrays.copyOfRange(loose, from, from + (int) Math.min(limit, count - from));
      return new Bitmap(space, ids, ids.length, NO_LONGS, NO_CONTAINERS);
    }
    Pager pager = new Pager(this);
    pager.skip(offset);
    return pager.take(limit);
  }

  /** The set cut into ascending parts of {@code maxIds} ids, of which the last may be smaller. */
  public List<Bitmap> split(long maxIds) {
    if (maxIds < 1) {
      throw new SketchException("max_ids " + maxIds + " is below 1. Give the ids for each part");
    }
    long parts = count == 0 ? 0 : (count - 1) / maxIds + 1;
    if (parts > MAX_LISTED / 10) {
      throw SketchException.of(
          "max_ids %s would give %s parts, and the limit is %s. Ask for larger parts, or stream the"
              + " ids with rb_explode",
          maxIds, parts, MAX_LISTED / 10);
    }
    if (parts == 1) {
      return new ArrayList<>(Collections.singleton(this));
    }
    Pager pager = new Pager(this);
    List<Bitmap> pages = new ArrayList<>();
    while (pages.size() < parts) {
      pages.add(keys.length == 0 ? page(pages.size() * maxIds, maxIds) : pager.take(maxIds));
    }
    return pages;
  }

  /** The heap that this set takes, in bytes. */
  public long heapBytes() {
    long bytes = 96 + 8L * loose.length;
    for (Container container : containers) {
      bytes += 56 + container.getSizeInBytes();
    }
    return bytes;
  }

  @Override
  public String toString() {
    return "Bitmap of " + count + " ids in space " + space;
  }

  private long rank(long id) {
    if (keys.length == 0) {
      int at = Arrays.binarySearch(loose, 0, looseCount, id);
      return at < 0 ? ~at : at;
    }
    long rank = 0;
    for (ChunkCursor chunk = new ChunkCursor(this); chunk.key() <= id >> 16; chunk.advance()) {
      rank += chunk.key() < id >> 16 ? chunk.count() : chunk.rank(id);
    }
    return rank;
  }

  private void requireIds() {
    if (count == 0) {
      throw new NoSuchElementException("the bitmap is empty");
    }
  }

  /** Refuses a size above {@link #MAX_BYTES}. */
  public static void checkSize(long bytes) {
    if (bytes > MAX_BYTES) {
      throw SketchException.of(
          "the bitmap has outgrown the limit of %s MB. Make its ids dense with dict_encode, build"
              + " one bitmap for each range of ids and add their counts, or estimate with"
              + " hll_build",
          MAX_BYTES >> 20);
    }
  }

  static SketchException mixedSpaces(long one, long other) {
    return SketchException.of(
        "cannot combine ids of space %s with ids of space %s (0 is raw ids; any other is a"
            + " dictionary's): equal numbers would stand for different keys. Encode both with one"
            + " dictionary, or relabel one with rb_with_space if they match",
        one, other);
  }
}
