package io.sketchcube.hll;

import static io.sketchcube.hash.HashScheme.RANK_BITS;
import static io.sketchcube.hash.HashScheme.RANK_MASK;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.sketchcube.SketchException;
import io.sketchcube.format.LittleEndian;
import io.sketchcube.format.SketchKind;
import io.sketchcube.hash.HashScheme;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A HyperLogLog sketch: an approximate count of distinct values, in a few kilobytes at most.
 *
 * <pre>{@code
 * Hll monday = new Hll(14);
 * monday.add("u1");
 * monday.add(42);
 * byte[] stored = monday.toBytes();
 *
 * Hll week = new Hll();
 * week.merge(stored);
 * week.estimate(); // 2
 * }</pre>
 *
 * <p>A sketch of precision p keeps a token for each of its first 2^p / 8 values, and counts those
 * almost exactly. Beyond that it keeps 2^p registers, with a standard error of 1.04 / sqrt(2^p).
 * The same set of values always gives the same bytes. Instances are not thread-safe.
 */
public final class Hll {
  /** The lowest precision. */
  public static final int MIN_PRECISION = 8;

  /** The highest precision. */
  public static final int MAX_PRECISION = 18;

  /** The precision of Redis and Doris, with a standard error of 0.81%. */
  public static final int DEFAULT_PRECISION = 14;

  /** With more, working on registers is faster than on tokens that stand in for them. */
  private static final int MAX_WITH_STAND_INS = 64;

  /** A shorter array of tokens grows without being searched for repeats. */
  private static final int MIN_SEARCHED = 16;

  /** Null until the first value or non-empty sketch arrives, if no constructor gave one. */
  private @Nullable HashScheme scheme;

  private byte precision = MAX_PRECISION;
  private int[] tokens = Tokens.NONE;
  private int tokenCount;

  /** Tokens have been appended since the last {@link #settle}, so some may be repeats. */
  private boolean unsettled;

  /** Some tokens only stand in for imported registers, which keeps a small import small. */
  private boolean standIns;

  private long @Nullable [] registers;

  /**
   * Creates an empty sketch that takes the precision and hash of the first sketch merged into it,
   * or the defaults if a value is added first.
   */
  public Hll() {}

  /** Creates an empty sketch of at most this precision, with the default hash. */
  public Hll(int precision) {
    this(precision, HashScheme.REDIS);
  }

  /** Creates an empty sketch of at most this precision. */
  public Hll(int precision, HashScheme scheme) {
    this.precision = (byte) checkPrecision(precision);
    this.scheme = scheme;
  }

  /** Reads a stored sketch, or throws {@link SketchException} if the bytes are not one. */
  public static Hll fromBytes(byte[] bytes) {
    Hll sketch = new Hll();
    sketch.merge(bytes);
    return sketch;
  }

  /**
   * A sketch of another system's registers, a byte each. Their number must be a power of two, of at
   * least 2^8; more than 2^18 are folded.
   */
  public static Hll ofRegisters(HashScheme scheme, byte[] ranks) {
    int precision = Integer.numberOfTrailingZeros(ranks.length);
    if (Integer.bitCount(ranks.length) != 1 || precision > HashScheme.TOKEN_BITS) {
      throw new SketchException(ranks.length + " is no number of registers. Give 2^p of them");
    }
    Hll sketch = new Hll(Math.min(precision, MAX_PRECISION), scheme);
    long[] words = Registers.read(ranks, scheme.maxRank(precision));
    if (precision > MAX_PRECISION) {
      sketch.fold(scheme, words, precision);
    } else {
      sketch.registers = words;
    }
    return sketch;
  }

  /** Returns the precision if it is from 8 to 18, and refuses it otherwise. */
  public static int checkPrecision(long precision) {
    if (precision < MIN_PRECISION || precision > MAX_PRECISION) {
      throw new SketchException(
          "precision "
              + precision
              + " is out of range. Use "
              + MIN_PRECISION
              + " to "
              + MAX_PRECISION
              + "; the default is "
              + DEFAULT_PRECISION);
    }
    return (int) precision;
  }

  /** Adds an integer. With the default hash it equals its decimal text. */
  public void add(long value) {
    addToken(schemeOrDefault().tokenOfInteger(value));
  }

  /** Adds a string. */
  public void add(String value) {
    byte[] utf8 = value.getBytes(UTF_8);
    addToken(schemeOrDefault().tokenOfText(utf8, 0, utf8.length));
  }

  /** Adds a BINARY value. To add the values of a stored sketch, use {@link #merge(byte[])}. */
  public void add(byte[] value) {
    addToken(schemeOrDefault().tokenOfBytes(value, 0, value.length));
  }

  /** Adds a value that this sketch's {@link HashScheme} has already reduced to a token. */
  public void addToken(int token) {
    if (token == HashScheme.NO_TOKEN) {
      return;
    }
    if (tokenCount == tokens.length && registers == null) {
      makeRoom(1);
    }
    if (registers != null) {
      raise(registers, hash(), precision, token);
    } else {
      tokens[tokenCount++] = token;
      unsettled = true;
    }
  }

  /** Adds part of an array of tokens, each in the low half of a long. */
  public void addTokens(long[] more, int from, int until) {
    while (registers == null && from < until) {
      int batch = Math.min(until - from, HllFormat.tokenLimit(precision));
      if (batch > tokens.length - tokenCount) {
        makeRoom(batch);
      }
      for (int end = from + batch; registers == null && from < end; from++) {
        tokens[tokenCount] = (int) more[from];
        tokenCount += (int) more[from] == HashScheme.NO_TOKEN ? 0 : 1;
      }
      unsettled = true;
    }
    long[] dense = registers;
    HashScheme hash = hash();
    for (int i = from; dense != null && i < until; i++) {
      if ((int) more[i] != HashScheme.NO_TOKEN) {
        raise(dense, hash, precision, (int) more[i]);
      }
    }
  }

  /** Raises one register, for sketches from systems that keep no tokens. */
  public void addRegister(int index, int rank) {
    HashScheme hash = schemeOrDefault();
    if (index < 0 || index >= 1 << precision || rank < 1 || rank > hash.maxRank(precision)) {
      throw new SketchException(
          "register " + index + " of rank " + rank + " is impossible at precision " + precision);
    }
    addEntry(hash, index << RANK_BITS | rank, precision);
  }

  /** Adds the values of a stored sketch. If the bytes are refused, this sketch is unchanged. */
  public void merge(byte[] bytes) {
    merge(bytes, 0, bytes.length);
  }

  /** Adds the values of a sketch stored in part of an array. */
  public void merge(byte[] bytes, int offset, int length) {
    int encoding = HllFormat.check(bytes, offset, length);
    if (encoding == SketchKind.EMPTY) {
      return;
    }
    int theirs = HllFormat.precision(bytes, offset);
    HashScheme hash = HllFormat.scheme(bytes, offset);
    align(hash, theirs);
    int count = HllFormat.count(bytes, offset);
    if (encoding == HllFormat.TOKENS) {
      mergeTokens(bytes, offset, count, hash);
    } else if (encoding == HllFormat.SPARSE
        && theirs == precision
        && (registers != null || count > MAX_WITH_STAND_INS)) {
      HllFormat.mergeSparse(bytes, offset, dense());
    } else if (encoding == HllFormat.SPARSE) {
      for (int i = 0; i < count; i++) {
        addEntry(hash, HllFormat.entry(bytes, offset, i), theirs);
      }
    } else if (theirs == precision) {
      HllFormat.mergeDense(bytes, offset, dense());
    } else {
      long[] finer = Registers.allocate(theirs);
      HllFormat.mergeDense(bytes, offset, finer);
      fold(hash, finer, theirs);
    }
  }

  /** Adds the values of another sketch. The result has the lower of the two precisions. */
  public void merge(Hll other) {
    merge(other.toBytes());
  }

  /** Lowers the precision. The result equals a sketch built at that precision. */
  public void downsize(int newPrecision) {
    checkPrecision(newPrecision);
    if (newPrecision > precision && !isEmpty()) {
      throw new SketchException(
          "cannot raise precision "
              + precision
              + " to "
              + newPrecision
              + ". Give "
              + precision
              + " or less, or build the sketch again from its values");
    }
    align(schemeOrDefault(), newPrecision);
  }

  /** The estimated number of distinct values. */
  public long estimate() {
    if (hasTokens()) {
      return Estimator.ofTokens(tokenCount);
    }
    return Math.round(Estimator.ofRegisters(histogram(), precision, hash().maxRank(precision)));
  }

  /** The estimate, with an interval that holds the true count at a confidence such as 0.95. */
  public Bounds bounds(double confidence) {
    Bounds.checkConfidence(confidence);
    return hasTokens()
        ? Estimator.boundsOfTokens(tokenCount, confidence)
        : Estimator.boundsOfRegisters(
            histogram(), precision, hash().maxRank(precision), confidence);
  }

  /** Estimates how many values this sketch shares with another, with an interval. */
  public Bounds overlap(Hll other, double confidence) {
    return Overlap.of(this, other, confidence);
  }

  /** The stored form, which depends only on the values, the precision and the hash. */
  public byte[] toBytes() {
    if (isEmpty()) {
      return HllFormat.writeEmpty();
    }
    // Sorting drops repeats too, so few tokens need not be settled first.
    boolean few = registers == null && !standIns && tokenCount <= HllFormat.tokenLimit(precision);
    if (few || hasTokens()) {
      return HllFormat.writeList(
          HllFormat.TOKENS, precision, hash(), Tokens.sorted(tokens, tokenCount));
    }
    if (registers != null && Registers.countNonZero(registers) > HllFormat.sparseLimit(precision)) {
      return HllFormat.writeDense(precision, hash(), registers);
    }
    return HllFormat.writeList(HllFormat.SPARSE, precision, hash(), registerEntries());
  }

  /** Whether the sketch has no values. */
  public boolean isEmpty() {
    if (registers == null) {
      return tokenCount == 0;
    }
    for (long word : registers) {
      if (word != 0) {
        return false;
      }
    }
    return true;
  }

  /** The precision. That of an empty sketch is not stored. */
  public int precision() {
    return precision;
  }

  /** The hash. That of an empty sketch is not stored. */
  public HashScheme hash() {
    return scheme == null ? HashScheme.REDIS : scheme;
  }

  /** The heap that this sketch takes, in bytes. */
  public long heapBytes() {
    return 48 + (registers == null ? 4L * tokens.length : 8L * registers.length);
  }

  /** Whether the sketch still has a token for every value, and so counts almost exactly. */
  public boolean hasTokens() {
    settle();
    return registers == null && !standIns;
  }

  /** The tokens in ascending unsigned order, if the sketch {@linkplain #hasTokens has them}. */
  public int[] tokens() {
    if (!hasTokens()) {
      throw new IllegalStateException("this sketch holds registers");
    }
    return Tokens.sorted(tokens, tokenCount);
  }

  /** All 2^p registers, a byte each. */
  public byte[] registers() {
    byte[] ranks = new byte[1 << precision];
    if (registers == null) {
      for (int entry : registerEntries()) {
        ranks[entry >>> RANK_BITS] = (byte) (entry & RANK_MASK);
      }
    } else {
      for (int word = 0; word < registers.length; word++) {
        LittleEndian.putLong(ranks, 8 * word, registers[word]);
      }
    }
    return ranks;
  }

  /** The non-zero registers in order, each as its index times 64 plus its rank. */
  public int[] registerEntries() {
    if (registers != null) {
      return Registers.entries(registers);
    }
    int[] entries = new int[tokenCount];
    Arrays.setAll(
        entries, i -> index(tokens[i], precision) << RANK_BITS | hash().rank(tokens[i], precision));
    Arrays.sort(entries);
    int count = 0;
    for (int i = 0; i < entries.length; i++) {
      if (i + 1 == entries.length || entries[i + 1] >>> RANK_BITS != entries[i] >>> RANK_BITS) {
        entries[count++] = entries[i];
      }
    }
    return Arrays.copyOf(entries, count);
  }

  /** The number of registers that are not zero. */
  public int usedRegisters() {
    return registers == null ? registerEntries().length : Registers.countNonZero(registers);
  }

  /** For each rank from 0 to 63, the number of registers that hold it. */
  public int[] histogram() {
    if (registers != null) {
      return Registers.histogram(registers);
    }
    int[] histogram = new int[RANK_MASK + 1];
    int[] entries = registerEntries();
    for (int entry : entries) {
      histogram[entry & RANK_MASK]++;
    }
    histogram[0] = (1 << precision) - entries.length;
    return histogram;
  }

  private HashScheme schemeOrDefault() {
    if (scheme == null) {
      scheme = HashScheme.REDIS;
      precision = DEFAULT_PRECISION;
    }
    return scheme;
  }

  /** Prepares for the values of a sketch with the given hash and precision. */
  private void align(HashScheme hash, int theirs) {
    if (scheme != hash) {
      if (!isEmpty()) {
        requireSameHash(hash(), hash);
      }
      scheme = hash;
    }
    if (theirs < precision) {
      int ours = precision;
      long[] finer = registers;
      precision = (byte) theirs;
      if (finer != null) {
        registers = null;
        fold(hash, finer, ours);
      } else {
        unsettled = true;
      }
    }
  }

  static void requireSameHash(HashScheme one, HashScheme other) {
    if (one != other) {
      throw new SketchException(
          "cannot combine a sketch of hash '"
              + one
              + "' with one of hash '"
              + other
              + "', which would count shared values twice. Build both with one hash, as in"
              + " hll_build(x, p, hash)");
    }
  }

  private void mergeTokens(byte[] bytes, int offset, int count, HashScheme hash) {
    if (registers == null && count > tokens.length - tokenCount) {
      makeRoom(count);
    }
    long[] dense = registers;
    if (dense != null) {
      for (int i = 0; i < count; i++) {
        raise(dense, hash, precision, HllFormat.token(bytes, offset, i));
      }
      return;
    }
    for (int i = 0; i < count; i++) {
      tokens[tokenCount + i] = HllFormat.token(bytes, offset, i);
    }
    unsettled |= tokenCount > 0 || count > HllFormat.tokenLimit(precision);
    tokenCount += count;
  }

  /** Ends with room for more tokens, or with registers. */
  private void makeRoom(int more) {
    schemeOrDefault();
    if (tokens.length >= MIN_SEARCHED) {
      settle();
    }
    int needed = tokenCount + more;
    if (registers == null && needed > tokens.length / 2) {
      // Fourfold, so that a growing sketch is searched seldom, up to the size of its registers.
      int grown = Math.min(4 * Math.max(1, tokenCount), 2 * HllFormat.tokenLimit(precision));
      tokens = Arrays.copyOf(tokens, Math.max(needed, Math.max(grown, tokens.length)));
    }
  }

  /** Drops repeated tokens, and changes to registers if too many are left. */
  private void settle() {
    if (unsettled && registers == null) {
      tokenCount = Tokens.dropRepeats(tokens, tokenCount);
      if (tokenCount > HllFormat.tokenLimit(precision)) {
        dense();
      }
    }
    unsettled = false;
  }

  private void fold(HashScheme hash, long[] finer, int finerPrecision) {
    dense();
    for (int entry : Registers.entries(finer)) {
      addEntry(hash, entry, finerPrecision);
    }
  }

  private void addEntry(HashScheme hash, int entry, int entryPrecision) {
    if (tokenCount >= MAX_WITH_STAND_INS) {
      dense();
    }
    if (registers != null && entryPrecision == precision) {
      Registers.raise(registers, entry >>> RANK_BITS, entry & RANK_MASK);
    } else {
      standIns = true;
      addToken(hash.tokenOfRegister(entry >>> RANK_BITS, entry & RANK_MASK, entryPrecision));
    }
  }

  /** Changes to registers, if that has not happened yet, and returns them. */
  private long[] dense() {
    if (registers == null) {
      registers = Registers.allocate(precision);
      for (int i = 0; i < tokenCount; i++) {
        raise(registers, hash(), precision, tokens[i]);
      }
      tokens = Tokens.NONE;
      tokenCount = 0;
    }
    return registers;
  }

  private static void raise(long[] registers, HashScheme hash, int precision, int token) {
    Registers.raise(registers, index(token, precision), hash.rank(token, precision));
  }

  private static int index(int token, int precision) {
    return (token >>> RANK_BITS) & ((1 << precision) - 1);
  }
}
