package io.sketchcube.bitmap;

import static io.sketchcube.format.LittleEndian.put;

import io.sketchcube.format.LittleEndian;
import java.util.Arrays;

/**
 * Writes a bitmap as portable Roaring, in a layout that follows from its ids alone. The library's
 * own choice of containers depends on how a set was made, so it cannot give equal sets equal bytes.
 */
final class RoaringWriter {
  private final Bitmap bitmap;
  private long[] keys = new long[16];
  private int[] counts = new int[16];

  /** For each chunk, its number of runs if it is stored as runs, or else 0. */
  private int[] runs = new int[16];

  private int chunks;
  private int buckets;
  private long negativeBytes;
  private long totalBytes;

  /** Plans the layout, which gives the size before anything is written. */
  RoaringWriter(Bitmap bitmap) {
    this.bitmap = bitmap;
    for (ChunkCursor chunk = new ChunkCursor(bitmap); chunk.exists(); chunk.advance()) {
      if (chunks == keys.length) {
        keys = Arrays.copyOf(keys, 2 * chunks);
        counts = Arrays.copyOf(counts, 2 * chunks);
        runs = Arrays.copyOf(runs, 2 * chunks);
      }
      int count = chunk.count();
      int runCount = count < 4 ? count : chunk.countRuns();
      keys[chunks] = chunk.key();
      counts[chunks] = count;
      runs[chunks++] = payload(count, runCount) < payload(count, 0) ? runCount : 0;
    }
    for (int first = 0, until; first < chunks; first = until) {
      until = bucketEnd(first);
      long bytes = 4 + planBucket(first, until);
      buckets++;
      totalBytes += bytes;
      negativeBytes += keys[first] < 0 ? bytes : 0;
    }
  }

  int buckets() {
    return buckets;
  }

  /** The size of all buckets, each with its 4-byte high half. */
  long bytes() {
    return totalBytes;
  }

  /** Writes the buckets in unsigned order, which puts negative ids last. */
  void write(byte[] out, int start) {
    ChunkCursor chunk = new ChunkCursor(bitmap);
    int negativeAt = start + (int) (totalBytes - negativeBytes);
    int at = start;
    for (int first = 0, until; first < chunks; first = until) {
      until = bucketEnd(first);
      if (keys[first] < 0) {
        negativeAt = writeBucket(out, negativeAt, first, until, chunk);
      } else {
        at = writeBucket(out, at, first, until, chunk);
      }
    }
  }

  private int bucketEnd(int first) {
    int until = first + 1;
    while (until < chunks && keys[until] >> 16 == keys[first] >> 16) {
      until++;
    }
    return until;
  }

  /** Sizes a bucket, and gives up its runs if their flags would cost what they save. */
  private long planBucket(int first, int until) {
    long plain = header(until - first, false);
    long withRuns = header(until - first, true);
    for (int i = first; i < until; i++) {
      plain += payload(counts[i], 0);
      withRuns += payload(counts[i], runs[i]);
    }
    if (hasRuns(first, until) && withRuns < plain) {
      return withRuns;
    }
    Arrays.fill(runs, first, until, 0);
    return plain;
  }

  private boolean hasRuns(int first, int until) {
    for (int i = first; i < until; i++) {
      if (runs[i] != 0) {
        return true;
      }
    }
    return false;
  }

  private static int header(int chunks, boolean hasRuns) {
    return directoryAt(chunks, hasRuns) + (hasOffsets(chunks, hasRuns) ? 8 : 4) * chunks;
  }

  private static int directoryAt(int chunks, boolean hasRuns) {
    return hasRuns ? 4 + (chunks + 7) / 8 : 8;
  }

  private static boolean hasOffsets(int chunks, boolean hasRuns) {
    return !hasRuns || chunks >= RoaringReader.MIN_CHUNKS_FOR_OFFSETS;
  }

  private static int payload(int count, int runCount) {
    return runCount > 0 ? 2 + 4 * runCount : Math.min(2 * count, Chunks.WORD_BYTES);
  }

  private int writeBucket(byte[] out, int bucketAt, int first, int until, ChunkCursor chunk) {
    int size = until - first;
    if (size == 1 && counts[first] == 1) {
      return writeLoneId(out, bucketAt, chunk);
    }
    int start = put(out, bucketAt, 4, keys[first] >> 16);
    boolean hasRuns = hasRuns(first, until);
    if (hasRuns) {
      put(out, start, 4, RoaringReader.COOKIE_WITH_RUNS | (size - 1L) << 16);
    } else {
      put(out, start, 8, RoaringReader.COOKIE | (long) size << 32);
    }
    int directory = start + directoryAt(size, hasRuns);
    int at = start + header(size, hasRuns);
    for (int i = 0; i < size; i++, chunk.advance()) {
      int count = counts[first + i];
      int runCount = runs[first + i];
      put(out, directory + 4 * i, 4, (chunk.key() & 0xFFFF) | (count - 1L) << 16);
      if (hasOffsets(size, hasRuns)) {
        put(out, directory + 4 * (size + i), 4, at - start);
      }
      if (runCount > 0) {
        out[start + 4 + (i >>> 3)] |= (byte) (1 << (i & 7));
        writeRuns(out, put(out, at, 2, runCount), chunk.words());
      } else if (count <= Chunks.MAX_ARRAY) {
        chunk.writeArray(out, at);
      } else {
        long[] words = chunk.words();
        for (int word = 0; word < Chunks.WORDS; word++) {
          LittleEndian.putLong(out, at + 8 * word, words[word]);
        }
      }
      at += payload(count, runCount);
    }
    return at;
  }

  /** The same in three stores, for what scattered ids consist of. */
  private static int writeLoneId(byte[] out, int at, ChunkCursor chunk) {
    long key = chunk.key();
    LittleEndian.putLong(out, at, (key >>> 16 & 0xFFFFFFFFL) | (long) RoaringReader.COOKIE << 32);
    LittleEndian.putLong(out, at + 8, 1 | (key & 0xFFFF) << 32);
    LittleEndian.putLong(out, at + 14, header(1, false) << 16);
    chunk.writeArray(out, at + 20);
    chunk.advance();
    return at + 22;
  }

  private static void writeRuns(byte[] out, int at, long[] words) {
    int start = -1;
    long carry = 0;
    for (int word = 0; word <= Chunks.WORDS; word++) {
      long bits = word < Chunks.WORDS ? words[word] : 0;
      for (long edges = bits ^ (bits << 1 | carry); edges != 0; edges &= edges - 1) {
        int edge = word << 6 | Long.numberOfTrailingZeros(edges);
        if (start < 0) {
          start = edge;
        } else {
          at = put(out, at, 4, start | (edge - start - 1L) << 16);
          start = -1;
        }
      }
      carry = bits >>> 63;
    }
  }
}
