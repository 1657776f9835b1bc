package io.sketchcube.hll;

import io.sketchcube.SketchException;
import io.sketchcube.format.LittleEndian;
import io.sketchcube.hash.HashScheme;

/** Internal: an {@link Hll}'s tokens and registers, for engines and for other systems' formats. */
public final class HllParts {
  private HllParts() {}

  /** Returns the precision if it is from 8 to 18, and refuses it otherwise. */
  public static int checkPrecision(long precision) {
    if (precision < Hll.MIN_PRECISION || precision > Hll.MAX_PRECISION) {
      throw SketchException.of(
          "precision %s is out of range. Use %s to %s; the default is %s",
          precision, Hll.MIN_PRECISION, Hll.MAX_PRECISION, Hll.DEFAULT_PRECISION);
    }
    return (int) precision;
  }

  /** A sketch of 2^p registers, a byte each. There are at least 2^8; more than 2^18 are folded. */
  public static Hll ofRegisters(HashScheme scheme, byte[] ranks) {
    int precision = Integer.numberOfTrailingZeros(ranks.length);
    if (Integer.bitCount(ranks.length) != 1 || precision > HashScheme.TOKEN_BITS) {
      throw new SketchException(ranks.length + " is no number of registers. Give 2^p of them");
    }
    Hll sketch = new Hll(Math.min(precision, Hll.MAX_PRECISION), scheme);
    Form given = new DenseForm(scheme, precision, Registers.read(ranks, scheme.maxRank(precision)));
    sketch.become(precision > Hll.MAX_PRECISION ? given.downsized(Hll.MAX_PRECISION) : given);
    return sketch;
  }

  /** Adds a value that the sketch's {@link HashScheme} has already reduced to a token. */
  public static void addToken(Hll sketch, int token) {
    if (token != HashScheme.NO_TOKEN) {
      sketch.become(sketch.writable().add(token));
    }
  }

  /** Adds part of an array of tokens, each in the low half of a long. */
  public static void addTokens(Hll sketch, long[] tokens, int from, int until) {
    sketch.become(sketch.writable().addAll(tokens, from, until));
  }

  /** Raises one register, for sketches from systems that keep no tokens. */
  public static void addRegister(Hll sketch, int index, int rank) {
    Form form = sketch.writable();
    if (index < 0
        || index >= 1 << form.precision
        || rank < 1
        || rank > form.hash.maxRank(form.precision)) {
      throw SketchException.of(
          "register %s of rank %s is impossible at precision %s", index, rank, form.precision);
    }
    sketch.become(form.addEntry(index << HashScheme.RANK_BITS | rank, form.precision));
  }

  public static long heapBytes(Hll sketch) {
    return 64 + sketch.form.arrayBytes();
  }

  /** Whether the sketch still has a token for every value, and so counts almost exactly. */
  public static boolean hasTokens(Hll sketch) {
    sketch.become(sketch.form.settled());
    return sketch.form.getClass() == TokenForm.class;
  }

  /** The tokens in ascending unsigned order, if the sketch {@linkplain #hasTokens has them}. */
  public static int[] tokens(Hll sketch) {
    return Tokens.sorted(((TokenForm) sketch.form).tokens, ((TokenForm) sketch.form).count);
  }

  /** All 2^p registers, a byte each. */
  public static byte[] registers(Hll sketch) {
    long[] words = sketch.form.dense().registers;
    byte[] ranks = new byte[8 * words.length];
    for (int word = 0; word < words.length; word++) {
      LittleEndian.putLong(ranks, 8 * word, words[word]);
    }
    return ranks;
  }

  /** The non-zero registers in order, each as its index times 64 plus its rank. */
  public static int[] registerEntries(Hll sketch) {
    return sketch.form.entries();
  }

  /** The number of registers that are not zero. */
  public static int usedRegisters(Hll sketch) {
    Form form = sketch.form;
    return form instanceof DenseForm
        ? Registers.countNonZero(form.dense().registers)
        : form.entries().length;
  }

  /** For each rank from 0 to 63, the number of registers that hold it. */
  public static int[] histogram(Hll sketch) {
    return sketch.form.histogram();
  }
}
