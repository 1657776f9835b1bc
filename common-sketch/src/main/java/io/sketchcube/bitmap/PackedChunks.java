package io.sketchcube.bitmap;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.BitmapContainer;
import org.roaringbitmap.Container;

/**
 * The chunks of a {@link BitmapBuilder} that are not in its list. Small builders, which are most,
 * have none.
 */
final class PackedChunks {
  /** The key, the table's slot and the array's header. */
  private static final int CHUNK_OVERHEAD = 112;

  final DenseChunks dense = new DenseChunks();

  /** None of these is also dense. */
  private final ArrayChunks arrays = new ArrayChunks();

  /** Chunks that arrived as a few long runs, which as bits would take 500 times the room. */
  private final TreeMap<Long, Container> runs = new TreeMap<>();

  private long runBytes;

  long heapBytes() {
    return 320
        + (long) dense.size() * (Chunks.WORD_BYTES + CHUNK_OVERHEAD)
        + runBytes
        + arrays.heapBytes();
  }

  long[] bits(long key) {
    Bitmap.checkSize(heapBytes());
    long[] words = dense.findOrAdd(key);
    arrays.moveTo(key, words);
    return words;
  }

  /** A chunk's array, if it has one or is to get one, and that has room for so many more ids. */
  private ArrayChunks.@Nullable Chunk array(long key, int count, boolean create) {
    ArrayChunks.Chunk chunk = arrays.find(key);
    if (chunk == null && create) {
      Bitmap.checkSize(heapBytes());
      chunk = arrays.create(key);
    }
    if (chunk == null || !chunk.isFullWith(count)) {
      return chunk;
    }
    bits(key);
    return null;
  }

  /** Adds a stored array. */
  void add(long key, byte[] bytes, int at, int count) {
    ArrayChunks.Chunk chunk = dense.find(key) == null ? array(key, count, true) : null;
    if (chunk != null) {
      chunk.add(bytes, at, count);
    } else {
      Chunks.setAll(bits(key), bytes, at, count);
    }
  }

  int arrayCount() {
    return arrays.all().size();
  }

  /** Takes ids of one chunk if it has that or is to {@code create} it, and tells whether it did. */
  boolean take(long[] ids, int from, int until, boolean create) {
    long key = ids[from] >> 16;
    ArrayChunks.Chunk chunk = dense.find(key) == null ? array(key, until - from, create) : null;
    if (chunk != null) {
      chunk.add(ids, from, until);
      return true;
    }
    long[] words = dense.find(key);
    for (int i = from; words != null && i < until; i++) {
      Chunks.set(words, ids[i]);
    }
    return words != null;
  }

  void addRuns(long key, Container added) {
    Container held = runs.get(key);
    Container union = held == null ? added : held.or(added);
    runs.put(key, union);
    runBytes += union.getSizeInBytes() + (held == null ? CHUNK_OVERHEAD : -held.getSizeInBytes());
    Bitmap.checkSize(heapBytes());
  }

  /** Takes the ids of its dense chunks out of part of a list, and returns the part's new end. */
  int absorb(long[] ids, int from, int until) {
    if (dense.size() == 0) {
      return until;
    }
    int kept = from;
    for (int i = from; i < until; i++) {
      long[] words = dense.find(ids[i] >> 16);
      if (words == null) {
        ids[kept++] = ids[i];
      } else {
        Chunks.set(words, ids[i]);
      }
    }
    return kept;
  }

  /** Whether {@link #count} is possible, since no chunk is held twice. */
  boolean isCountable() {
    return runs.isEmpty();
  }

  long count() {
    long count = 0;
    for (long key : dense.sortedKeys()) {
      count += Chunks.count(dense.findOrAdd(key));
    }
    long[] words = arrays.isEmpty() ? Bitmap.NO_LONGS : new long[Chunks.WORDS];
    for (ArrayChunks.Chunk chunk : arrays.all()) {
      count += chunk.count(words);
    }
    return count;
  }

  Bitmap view(long space, long[] loose, int looseCount, boolean copy) {
    long[] keys = Arrays.copyOf(dense.sortedKeys(), dense.size() + arrays.all().size());
    int known = dense.size();
    for (ArrayChunks.Chunk chunk : arrays.all()) {
      keys[known++] = chunk.key;
    }
    LongSorter.sort(keys, 0, keys.length);
    long[] scratch = arrays.isEmpty() ? Bitmap.NO_LONGS : new long[Chunks.WORDS];
    Container[] containers = new Container[keys.length];
    for (int i = 0; i < keys.length; i++) {
      long[] words = dense.find(keys[i]);
      containers[i] =
          words == null
              ? requireNonNull(arrays.find(keys[i])).container(scratch)
              : new BitmapContainer(copy ? words.clone() : words, Chunks.count(words));
    }
    Bitmap bitmap = new Bitmap(space, loose, looseCount, keys, containers);
    if (runs.isEmpty()) {
      return bitmap;
    }
    BitmapAssembler ofRuns = new BitmapAssembler();
    runs.forEach(ofRuns::add);
    return bitmap.or(ofRuns.finish(space));
  }
}
