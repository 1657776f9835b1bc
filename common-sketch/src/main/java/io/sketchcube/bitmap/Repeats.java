package io.sketchcube.bitmap;

/** Finds repeated ids by hashing. While its table fits the cache, that is quicker than sorting. */
final class Repeats {
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  private Repeats() {}

  /** Keeps the first of each id among fewer than 2^16, and returns how many those are. */
  static int drop(long[] ids, int count) {
    if (count < 2) {
      return count;
    }
    // A slot holds a position plus one. So few are taken that the search is seldom mispredicted.
    char[] slots = new char[Integer.highestOneBit(count) * (count < 1024 ? 16 : 8)];
    int mask = slots.length - 1;
    int shift = Long.numberOfLeadingZeros(mask);
    int kept = 0;
    for (int i = 0; i < count; i++) {
      long id = ids[i];
      int slot = (int) (((id ^ id >>> 32) * GOLDEN_RATIO) >>> shift);
      while (slots[slot] != 0 && ids[slots[slot] - 1] != id) {
        slot = (slot + 1) & mask;
      }
      if (slots[slot] == 0) {
        ids[kept++] = id;
        slots[slot] = (char) kept;
      }
    }
    return kept;
  }
}
