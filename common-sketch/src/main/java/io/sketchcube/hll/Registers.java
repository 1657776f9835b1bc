package io.sketchcube.hll;

import io.sketchcube.SketchException;
import io.sketchcube.format.LittleEndian;
import io.sketchcube.hash.HashScheme;

/** HLL registers in a bare {@code long[]}, a byte each, so that eight are compared at once. */
final class Registers {
  /** The low bit of every byte. */
  static final long ONES = 0x0101010101010101L;

  /** The high bit of every byte. Registers stay below 64, so it is free to catch a borrow. */
  static final long HIGHS = ONES << 7;

  private Registers() {}

  static long[] allocate(int precision) {
    return new long[1 << (precision - 3)];
  }

  /** Packs a byte for each register, and refuses a rank that no value can give. */
  @SuppressWarnings("LoopConditionChecker") // The search ends at the register that it throws for.
  static long[] read(byte[] ranks, int maxRank) {
    long[] registers = new long[ranks.length / 8];
    long headroom = (127 - maxRank) * ONES;
    long tooHigh = 0;
    for (int word = 0; word < registers.length; word++) {
      registers[word] = LittleEndian.getLong(ranks, word << 3);
      tooHigh |= registers[word] | (registers[word] + headroom);
    }
    for (int index = 0; (tooHigh & HIGHS) != 0; index++) {
      if (get(registers, index) > maxRank) {
        throw SketchException.of(
            "register %s holds %s, and no value gives more than %s. The sketch is damaged or of"
                + " another format",
            index, get(registers, index), maxRank);
      }
    }
    return registers;
  }

  static int get(long[] registers, int index) {
    return (int) (registers[index >>> 3] >>> (index << 3)) & 0xFF;
  }

  /** Without a branch, which would be mispredicted until registers have had a few values each. */
  static void raise(long[] registers, int index, int rank) {
    long word = registers[index >>> 3];
    int rise = rank - ((int) (word >>> (index << 3)) & 0xFF);
    registers[index >>> 3] = word + ((long) (rise & ~(rise >> 31)) << (index << 3));
  }

  /** The larger of each pair of bytes, of which the second come with their high bits set. */
  static long max(long a, long markedB) {
    return a + positive(markedB - a);
  }

  /** Each byte of {@code a} less that of {@code b}, or 0 where it is smaller. */
  static long excess(long a, long b) {
    return positive((a | HIGHS) - b);
  }

  /** The low seven bits of the bytes whose high bit no borrow has taken, and 0 for the others. */
  private static long positive(long difference) {
    long notSmaller = difference & HIGHS;
    return difference & (notSmaller - (notSmaller >>> 7));
  }

  static int countNonZero(long[] registers) {
    int count = 0;
    for (long word : registers) {
      count += Long.bitCount((word + ~HIGHS) & HIGHS);
    }
    return count;
  }

  static int min(long[] registers) {
    long least = ~HIGHS;
    for (long word : registers) {
      least -= excess(least, word);
    }
    int min = Integer.MAX_VALUE;
    for (int shift = 0; shift < 64; shift += 8) {
      min = Math.min(min, (int) (least >>> shift) & 0xFF);
    }
    return min;
  }

  /** The non-zero registers as ascending entries: the index above six bits of rank. */
  static int[] entries(long[] registers) {
    int[] entries = new int[countNonZero(registers)];
    int count = 0;
    for (int word = 0; word < registers.length; word++) {
      for (long set = (registers[word] + ~HIGHS) & HIGHS; set != 0; set &= set - 1) {
        int index = word << 3 | Long.numberOfTrailingZeros(set) >>> 3;
        entries[count++] = index << HashScheme.RANK_BITS | get(registers, index);
      }
    }
    return entries;
  }

  /** How many registers hold each value. */
  static int[] histogram(long[] registers) {
    // Four tallies, so that equal neighbours do not wait for each other's stores.
    int[] tallies = new int[256];
    for (long word : registers) {
      for (int lane = 0; lane < 8; lane++) {
        tallies[(lane & 3) << 6 | ((int) (word >>> (lane << 3)) & 63)]++;
      }
    }
    int[] histogram = new int[64];
    for (int i = 0; i < tallies.length; i++) {
      histogram[i & 63] += tallies[i];
    }
    return histogram;
  }
}
