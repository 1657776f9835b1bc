package io.sketchcube.hll;

import static io.sketchcube.format.SketchKind.HLL;
import static io.sketchcube.hash.HashScheme.RANK_BITS;
import static io.sketchcube.hash.HashScheme.RANK_MASK;
import static io.sketchcube.hll.Registers.ONES;

import io.sketchcube.format.LittleEndian;
import io.sketchcube.format.SketchKind;
import io.sketchcube.hash.HashScheme;

/**
 * The stored forms of an HLL, as docs/format.md gives them. {@link #check} is the one decoder: the
 * readers below trust only bytes that have passed it.
 */
final class HllFormat {
  static final int TOKENS = 2;
  static final int SPARSE = 3;
  static final int DENSE = 4;

  private static final int PRECISION_AT = 4;
  private static final int HASH_AT = 5;

  /** The count of tokens or entries, or the base of dense registers. */
  private static final int COUNT_AT = 6;

  private static final int BODY_AT = 8;
  private static final int ENTRY_BYTES = 3;
  private static final int MAX_NIBBLE = 15;
  private static final long NIBBLES = MAX_NIBBLE * ONES;

  /** Where {@link #mergeDense} copies the nibbles, so that a merge allocates nothing. */
  private static final ThreadLocal<long[]> WORDS = ThreadLocal.withInitial(() -> new long[0]);

  private HllFormat() {}

  /** The most tokens a sketch keeps: as many as fit in the bytes of its dense form. */
  static int tokenLimit(int precision) {
    return 1 << (precision - 3);
  }

  /** The most non-zero registers that are stored as entries, by the same measure. */
  static int sparseLimit(int precision) {
    return (1 << (precision - 1)) / ENTRY_BYTES;
  }

  /** Checks a whole value without allocating, and returns its encoding. */
  static int check(byte[] bytes, int offset, int length) {
    int encoding = HLL.encoding(bytes, offset, length);
    if (encoding == SketchKind.EMPTY) {
      HLL.requireLength(SketchKind.HEADER_BYTES, length);
      return encoding;
    }
    HLL.requireAtLeast(BODY_AT, length);
    int precision = precision(bytes, offset);
    if (precision < Hll.MIN_PRECISION || precision > Hll.MAX_PRECISION) {
      throw HLL.damaged("its precision is " + precision);
    }
    HashScheme scheme = scheme(bytes, offset);
    int count = count(bytes, offset);
    if (encoding == TOKENS) {
      HLL.requireLength(BODY_AT + 4L * count, length);
      checkCount(count, tokenLimit(precision));
      checkTokens(bytes, offset, count, scheme.maxTokenRank());
    } else if (encoding == SPARSE) {
      HLL.requireLength(BODY_AT + (long) ENTRY_BYTES * count, length);
      checkCount(count, sparseLimit(precision));
      checkEntries(bytes, offset + BODY_AT, count, precision, 1, scheme.maxRank(precision));
    } else if (encoding == DENSE) {
      checkDense(bytes, offset, length, precision, scheme.maxRank(precision));
    } else {
      throw HLL.damaged("its encoding is " + encoding);
    }
    return encoding;
  }

  private static void checkCount(int count, int limit) {
    if (count < 1 || count > limit) {
      throw HLL.damaged("it lists " + count + " items where 1 to " + limit + " are possible");
    }
  }

  private static void checkTokens(byte[] bytes, int offset, int count, int maxRank) {
    long previous = 0;
    long faults = 0;
    for (int i = 0; i < count; i++) {
      long token = token(bytes, offset, i) & 0xFFFFFFFFL;
      long rank = token & RANK_MASK;
      faults |= (token - previous - 1) | (rank - 1) | (maxRank - rank);
      previous = token;
    }
    if (faults < 0) {
      throw HLL.damaged("a token is out of order or has an impossible rank");
    }
  }

  private static void checkEntries(
      byte[] bytes, int at, int count, int precision, int minRank, int maxRank) {
    int previous = -1;
    for (int i = 0; i < count; i++) {
      int entry = entryAt(bytes, at + ENTRY_BYTES * i);
      int index = entry >>> RANK_BITS;
      int rank = entry & RANK_MASK;
      if (index <= previous || index >= 1 << precision || rank < minRank || rank > maxRank) {
        throw HLL.damaged("register " + index + " of rank " + rank + " is impossible in its place");
      }
      previous = index;
    }
  }

  private static void checkDense(byte[] bytes, int offset, int length, int precision, int maxRank) {
    int listAt = outliersAt(precision);
    HLL.requireAtLeast(listAt, length);
    long outliers = LittleEndian.getInt(bytes, offset + listAt - 4) & 0xFFFFFFFFL;
    HLL.requireLength(listAt + ENTRY_BYTES * outliers, length);
    int base = count(bytes, offset);
    if (base + MAX_NIBBLE > maxRank) {
      // Only this close to the top, which takes some 2^50 values, can a nibble be too large.
      for (int at = offset + BODY_AT; at < offset + listAt - 4; at++) {
        if (base + Math.max(bytes[at] & 15, (bytes[at] >>> 4) & 15) > maxRank) {
          throw HLL.damaged("a register is above " + maxRank);
        }
      }
    }
    checkEntries(bytes, offset + listAt, (int) outliers, precision, base + MAX_NIBBLE + 1, maxRank);
  }

  private static int outliersAt(int precision) {
    return BODY_AT + (1 << (precision - 1)) + 4;
  }

  static int precision(byte[] bytes, int offset) {
    return bytes[offset + PRECISION_AT];
  }

  static HashScheme scheme(byte[] bytes, int offset) {
    HashScheme scheme = HashScheme.withId(bytes[offset + HASH_AT]);
    if (scheme == null) {
      throw HLL.damaged("its hash is number " + bytes[offset + HASH_AT]);
    }
    return scheme;
  }

  static int count(byte[] bytes, int offset) {
    return LittleEndian.getU16(bytes, offset + COUNT_AT);
  }

  static int token(byte[] bytes, int offset, int position) {
    // The header precedes the tokens, so the word that ends with this one is always in range.
    return (int) (LittleEndian.getLong(bytes, offset + BODY_AT - 4 + 4 * position) >>> 32);
  }

  static int entry(byte[] bytes, int offset, int position) {
    return entryAt(bytes, offset + BODY_AT + ENTRY_BYTES * position);
  }

  private static int entryAt(byte[] bytes, int at) {
    return (int) (LittleEndian.getLong(bytes, at - 5) >>> 40);
  }

  /** Raises registers to those of a sparse value of the same precision. */
  static void mergeSparse(byte[] bytes, int offset, long[] registers) {
    for (int i = 0, count = count(bytes, offset); i < count; i++) {
      int entry = entry(bytes, offset, i);
      Registers.raise(registers, entry >>> RANK_BITS, entry & RANK_MASK);
    }
  }

  /** Raises registers to those of a dense value of the same precision. */
  static void mergeDense(byte[] bytes, int offset, long[] registers) {
    long bases = count(bytes, offset) * ONES | Registers.HIGHS;
    int half = registers.length / 2;
    int at = offset + outliersAt(precision(bytes, offset));
    long[] words = WORDS.get();
    if (words.length < registers.length) {
      words = new long[registers.length];
      WORDS.set(words);
    }
    load(bytes, offset + BODY_AT, words, half);
    System.arraycopy(words, 0, words, half, half);
    mergeLowNibbles(words, bases, registers, half);
    mergeHighNibbles(words, bases, registers, half);
    for (int left = LittleEndian.getInt(bytes, at - 4); left > 0; left--, at += ENTRY_BYTES) {
      int entry = LittleEndian.getU24(bytes, at);
      Registers.raise(registers, entry >>> RANK_BITS, entry & RANK_MASK);
    }
  }

  // The JIT turns these three loops into vector instructions, but only while each has a short body
  // and indexes its words by its bare counter. Loading and merging in one loop is 4 times slower.
  private static void load(byte[] bytes, int at, long[] words, int half) {
    for (int i = 0; i < half; i++) {
      words[i] = LittleEndian.getLong(bytes, at + (i << 3));
    }
  }

  private static void mergeLowNibbles(long[] words, long bases, long[] registers, int half) {
    for (int i = 0; i < half; i++) {
      registers[i] = Registers.max(registers[i], (words[i] & NIBBLES) + bases);
    }
  }

  private static void mergeHighNibbles(long[] words, long bases, long[] registers, int half) {
    for (int i = half; i < registers.length; i++) {
      registers[i] = Registers.max(registers[i], ((words[i] >>> 4) & NIBBLES) + bases);
    }
  }

  static byte[] writeEmpty() {
    return HLL.allocate(SketchKind.EMPTY, SketchKind.HEADER_BYTES);
  }

  /** Writes ascending tokens or register entries. */
  static byte[] writeList(int encoding, int precision, HashScheme scheme, int[] items) {
    int width = encoding == TOKENS ? 4 : ENTRY_BYTES;
    byte[] bytes = start(encoding, precision, scheme, items.length, BODY_AT + width * items.length);
    int i = 0;
    for (; i < items.length - 2; i++) {
      LittleEndian.putLong(bytes, BODY_AT + width * i, items[i]); // The next overwrite the surplus.
    }
    for (; i < items.length; i++) {
      LittleEndian.put(bytes, BODY_AT + width * i, width, items[i]);
    }
    return bytes;
  }

  static byte[] writeDense(int precision, HashScheme scheme, long[] registers) {
    int base = Registers.min(registers);
    long bases = base * ONES;
    int outliers = 0;
    for (long word : registers) {
      outliers += Long.bitCount(aboveNibble(word - bases));
    }
    int at = outliersAt(precision);
    byte[] bytes = start(DENSE, precision, scheme, base, at + ENTRY_BYTES * outliers);
    int half = registers.length / 2;
    for (int i = 0; i < half; i++) {
      long nibbles = cap(registers[i] - bases) | cap(registers[half + i] - bases) << 4;
      LittleEndian.putLong(bytes, BODY_AT + 8 * i, nibbles);
    }
    LittleEndian.put(bytes, at - 4, 4, outliers);
    for (int word = 0; at < bytes.length; word++) {
      for (long above = aboveNibble(registers[word] - bases); above != 0; above &= above - 1) {
        int index = word << 3 | Long.numberOfTrailingZeros(above) >>> 3;
        int entry = index << RANK_BITS | Registers.get(registers, index);
        at = LittleEndian.put(bytes, at, ENTRY_BYTES, entry);
      }
    }
    return bytes;
  }

  private static long aboveNibble(long offsets) {
    return (offsets + (127 - MAX_NIBBLE) * ONES) & Registers.HIGHS;
  }

  private static long cap(long offsets) {
    return offsets - Registers.excess(offsets, NIBBLES);
  }

  private static byte[] start(
      int encoding, int precision, HashScheme scheme, int count, int length) {
    byte[] bytes = HLL.allocate(encoding, length);
    bytes[PRECISION_AT] = (byte) precision;
    bytes[HASH_AT] = (byte) scheme.id();
    LittleEndian.put(bytes, COUNT_AT, 2, count);
    return bytes;
  }
}
