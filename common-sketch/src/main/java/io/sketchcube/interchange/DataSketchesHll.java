package io.sketchcube.interchange;

import static io.sketchcube.hash.HashScheme.RANK_BITS;
import static io.sketchcube.hash.HashScheme.TOKEN_BITS;

import io.sketchcube.SketchException;
import io.sketchcube.format.LittleEndian;
import io.sketchcube.format.Slice;
import io.sketchcube.hash.HashScheme;
import io.sketchcube.hll.Hll;
import io.sketchcube.hll.HllParts;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Apache DataSketches' HLL. A small one is a list or a set of <em>coupons</em>, which are our
 * tokens with their two parts swapped; a large one has registers of 4, 6 or 8 bits.
 */
final class DataSketchesHll {
  private static final int LIST = 0;
  private static final int SET = 1;
  private static final int ARRAY = 2;
  private static final int[] PREAMBLE_INTS = {2, 3, 10};
  private static final int HLL_6 = 1;
  private static final int HLL_8 = 2;

  /** Serial version 1 of family 7. */
  private static final int VERSION_AND_FAMILY = 0x0701;

  private static final int EMPTY = 4;
  private static final int COMPACT = 8;

  /** Tells the reader to estimate from the registers, since we keep no running estimate. */
  private static final int OUT_OF_ORDER = 16;

  private static final int MAX_LIST = 7;
  private static final int MAX_LG_K = 21;
  private static final int EXCEPTION_NIBBLE = 15;

  /** The log2 of an updatable HLL_4's first table of exceptions, by lgK. */
  private static final int[] LG_EXCEPTION_SLOTS = {
    0, 2, 2, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 5, 6, 7, 8, 9, 10, 11, 12, 13
  };

  private DataSketchesHll() {}

  static Hll read(Input input, HashScheme hash) {
    int preamble = input.u8();
    input.require(input.number(2) == VERSION_AND_FAMILY, "it is not a DataSketches HLL");
    int lgK = input.u8();
    int lgSlots = input.u8();
    boolean compact = (input.u8() & COMPACT) != 0;
    int countOrBase = input.u8();
    int modeAndWidth = input.u8();
    int mode = modeAndWidth & 3;
    int width = modeAndWidth >>> 2;
    input.require(
        mode <= ARRAY
            && width <= HLL_8
            && preamble == PREAMBLE_INTS[mode]
            && lgK >= 4
            && lgK <= MAX_LG_K
            && lgSlots <= TOKEN_BITS,
        "its header is impossible");
    if (mode != ARRAY) {
      Hll sketch = new Hll(Math.max(Hll.MIN_PRECISION, Math.min(lgK, Hll.MAX_PRECISION)), hash);
      long count = mode == LIST ? countOrBase : input.number(4);
      for (int coupon : coupons(input, count, compact ? count : 1L << lgSlots)) {
        HllParts.addToken(sketch, Integer.rotateLeft(coupon, RANK_BITS));
      }
      return sketch;
    }
    if (lgK < Hll.MIN_PRECISION) {
      throw SketchException.of(
          "this sketch has lgConfigK %s, and the lowest precision is %s. Rebuild it from its"
              + " values",
          lgK, Hll.MIN_PRECISION);
    }
    input.skip(28); // The running estimate, the sums, and the count of registers at the base.
    long exceptions = input.number(4);
    if (width == HLL_8) {
      return RegisterLists.readAll(input, lgK, hash);
    }
    if (width == HLL_6) {
      byte[] registers = SixBits.unpack(input, 1 << lgK);
      input.skip(1);
      return HllParts.ofRegisters(hash, registers);
    }
    long slots = compact ? exceptions : 1L << (exceptions > 0 ? lgSlots : LG_EXCEPTION_SLOTS[lgK]);
    return HllParts.ofRegisters(hash, readNibbles(input, lgK, countOrBase, exceptions, slots));
  }

  private static byte[] readNibbles(Input input, int lgK, int base, long exceptions, long slots) {
    final byte missing = -1;
    input.require(base <= HashScheme.RANK_MASK, "its base is impossible");
    int at = input.skip(1 << (lgK - 1));
    byte[] registers = new byte[1 << lgK];
    for (int i = 0; i < registers.length; i += 8) {
      long nibbles = LittleEndian.get(input.bytes, at + i / 2, 4);
      nibbles = (nibbles | nibbles << 16) & 0x0000FFFF0000FFFFL;
      nibbles = (nibbles | nibbles << 8) & 0x00FF00FF00FF00FFL;
      nibbles = (nibbles | nibbles << 4) & 0x0F0F0F0F0F0F0F0FL;
      // A nibble of 15 becomes the missing mark, which is refused unless an exception replaces it.
      long ones = 0x0101010101010101L;
      long marks = ((nibbles + (16 - EXCEPTION_NIBBLE) * ones) >>> 4 & ones) * 0xFF;
      LittleEndian.putLong(registers, i, (nibbles + base * ones) | marks);
    }
    for (int coupon : coupons(input, exceptions, slots)) {
      int index = coupon & (registers.length - 1);
      input.require(registers[index] == missing, "an exception belongs to no register");
      registers[index] = (byte) (coupon >>> TOKEN_BITS);
    }
    return registers;
  }

  /** Reads a table in which 0 is a free slot. */
  private static int[] coupons(Input input, long count, long slots) {
    int at = input.skip(4 * slots);
    int[] coupons =
        IntStream.range(0, (int) slots)
            .map(i -> LittleEndian.getInt(input.bytes, at + 4 * i))
            .filter(coupon -> coupon != 0)
            .toArray();
    input.require(coupons.length == count, "its count does not fit its table");
    input.require(
        Arrays.stream(coupons).allMatch(coupon -> coupon >>> TOKEN_BITS != 0),
        "a coupon has no rank");
    return coupons;
  }

  static byte[] write(Hll sketch) {
    int lgK = sketch.precision();
    if (HllParts.hasTokens(sketch)) {
      int[] tokens = HllParts.tokens(sketch);
      // A set holds this many coupons before DataSketches itself turns it into registers.
      if (tokens.length <= 3 << (lgK - 5)) {
        return writeCoupons(lgK, tokens);
      }
    }
    int[] histogram = HllParts.histogram(sketch);
    double[] sums = new double[2];
    for (int rank = 0; rank < histogram.length; rank++) {
      sums[rank / 32] += Math.scalb((double) histogram[rank], -rank);
    }
    return header(ARRAY, lgK, 0, OUT_OF_ORDER, 0)
        .number(8, Double.doubleToLongBits(0))
        .number(8, Double.doubleToLongBits(sums[0]))
        .number(8, Double.doubleToLongBits(sums[1]))
        .number(4, histogram[0])
        .number(4, 0)
        .followedBy(Slice.of(HllParts.registers(sketch)));
  }

  private static byte[] writeCoupons(int lgK, int[] tokens) {
    Output output;
    if (tokens.length <= MAX_LIST) {
      output = header(LIST, lgK, 3, tokens.length == 0 ? COMPACT | EMPTY : COMPACT, tokens.length);
    } else {
      int lgSlots = 5;
      while (4 * tokens.length > 3 << lgSlots) {
        lgSlots++;
      }
      output = header(SET, lgK, lgSlots, COMPACT, 0).number(4, tokens.length);
    }
    for (int token : tokens) {
      output.number(4, Integer.rotateRight(token, RANK_BITS));
    }
    return output.toBytes();
  }

  private static Output header(int mode, int lgK, int lgSlots, int flags, int count) {
    return new Output()
        .u8(PREAMBLE_INTS[mode])
        .number(2, VERSION_AND_FAMILY)
        .u8(lgK)
        .u8(lgSlots)
        .u8(flags)
        .u8(count)
        .u8(HLL_8 << 2 | mode);
  }
}
