package io.sketchcube.hll;

import java.util.Arrays;

/**
 * Work on the tokens at the start of a bare {@code int[]}.
 *
 * <p>A sketch only appends tokens, which touches one cache line and never waits for it. Repeats are
 * dropped when the array is full, and order is made only for storage.
 */
final class Tokens {
  static final int[] NONE = {};

  private static final int GOLDEN_RATIO = 0x9E3779B9;
  private static final int FEW = 6;
  private static final int MAX_BUCKET = 32;

  private Tokens() {}

  /** Drops repeats, keeping the order, and returns how many tokens are left. */
  static int dropRepeats(int[] tokens, int count) {
    int kept = 0;
    if (count <= FEW) {
      for (int i = 0; i < count; i++) {
        boolean seen = false;
        for (int j = 0; j < kept; j++) {
          seen |= tokens[j] == tokens[i];
        }
        tokens[kept] = tokens[i];
        kept += seen ? 0 : 1;
      }
      return kept;
    }
    // A bit for each of at least 32 hashes a token: so few share one that they are checked apart.
    int shift = Integer.numberOfLeadingZeros(count) - 5;
    long[] once = new long[2 << (26 - shift)];
    int suspects = 0;
    for (int i = 0; i < count; i++) {
      int bit = (tokens[i] * GOLDEN_RATIO) >>> shift;
      int word = bit >>> 6 << 1;
      long again = once[word] & 1L << bit;
      once[word] |= 1L << bit;
      once[word + 1] |= again;
      suspects += (int) (again >>> bit);
    }
    if (suspects == 0) {
      return count;
    }
    int[] table = new int[Integer.highestOneBit(Math.min(count, 2 * suspects)) * 4];
    for (int i = 0; i < count; i++) {
      int token = tokens[i];
      int bit = (token * GOLDEN_RATIO) >>> shift;
      if ((once[(bit >>> 6 << 1) + 1] & 1L << bit) == 0 || insert(table, token)) {
        tokens[kept++] = token;
      }
    }
    return kept;
  }

  private static boolean insert(int[] table, int token) {
    int mask = table.length - 1;
    int slot = (token * GOLDEN_RATIO) >>> Integer.numberOfLeadingZeros(mask);
    while (table[slot] != 0 && table[slot] != token) {
      slot = (slot + 1) & mask;
    }
    boolean isNew = table[slot] == 0;
    table[slot] = token;
    return isNew;
  }

  /**
   * The distinct tokens in ascending unsigned order. They are random, so their top bits nearly sort
   * them.
   */
  static int[] sorted(int[] tokens, int count) {
    int[] sorted = Arrays.copyOf(tokens, count);
    if (count > FEW && !distribute(tokens, sorted)) {
      Arrays.setAll(sorted, i -> tokens[i] ^ Integer.MIN_VALUE);
      Arrays.sort(sorted);
      Arrays.setAll(sorted, i -> sorted[i] ^ Integer.MIN_VALUE);
    }
    for (int i = 1; i < count; i++) {
      int token = sorted[i];
      int at = i;
      for (; at > 0 && Integer.compareUnsigned(sorted[at - 1], token) > 0; at--) {
        sorted[at] = sorted[at - 1];
      }
      sorted[at] = token;
    }
    int kept = Math.min(1, count);
    for (int i = 1; i < count; i++) {
      if (sorted[i] != sorted[kept - 1]) {
        sorted[kept++] = sorted[i];
      }
    }
    return kept == count ? sorted : Arrays.copyOf(sorted, kept);
  }

  /** Returns false if the tokens are too crowded for that, as repeated or crafted ones are. */
  private static boolean distribute(int[] tokens, int[] out) {
    int shift = Integer.numberOfLeadingZeros(out.length) - 1;
    char[] next = new char[1 << (32 - shift)];
    for (int i = 0; i < out.length; i++) {
      next[tokens[i] >>> shift]++;
    }
    int sizes = 0;
    for (int bucket = 0, at = 0; bucket < next.length; bucket++) {
      int size = next[bucket];
      sizes |= size;
      next[bucket] = (char) at;
      at += size;
    }
    for (int i = 0; i < out.length; i++) {
      out[next[tokens[i] >>> shift]++] = tokens[i];
    }
    return sizes < MAX_BUCKET;
  }
}
