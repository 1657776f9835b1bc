package io.sketchcube.hll;

import static io.sketchcube.hash.HashScheme.RANK_BITS;
import static io.sketchcube.hash.HashScheme.RANK_MASK;

import io.sketchcube.hash.HashScheme;
import java.util.Arrays;

/** A token for every value, which counts almost exactly. */
class TokenForm extends Form {
  /** A shorter array grows without being searched for repeats. */
  private static final int MIN_SEARCHED = 16;

  int[] tokens;
  int count;

  /** Tokens have been appended since the last search, so some may be repeats. */
  private boolean unsettled;

  TokenForm(HashScheme hash, int precision, int[] tokens, int count) {
    super(hash, precision);
    this.tokens = tokens;
    this.count = count;
    this.unsettled = count > 0;
  }

  @Override
  final Form add(int token) {
    if (count == tokens.length && !makeRoom(1)) {
      return dense().add(token);
    }
    tokens[count++] = token;
    unsettled = true;
    return this;
  }

  @Override
  final Form addAll(long[] more, int from, int until) {
    while (from < until) {
      int batch = Math.min(until - from, HllFormat.tokenLimit(precision));
      if (batch > tokens.length - count && !makeRoom(batch)) {
        return dense().addAll(more, from, until);
      }
      for (int end = from + batch; from < end; from++) {
        tokens[count] = (int) more[from];
        count += (int) more[from] == HashScheme.NO_TOKEN ? 0 : 1;
      }
      unsettled = true;
    }
    return this;
  }

  @Override
  final Form addStored(byte[] bytes, int offset, int more) {
    if (more > tokens.length - count && !makeRoom(more)) {
      return dense().addStored(bytes, offset, more);
    }
    for (int i = 0; i < more; i++) {
      tokens[count + i] = HllFormat.token(bytes, offset, i);
    }
    unsettled |= count > 0;
    count += more;
    return this;
  }

  /** Returns false if there are too many tokens already. */
  private boolean makeRoom(int more) {
    if (tokens.length >= MIN_SEARCHED && !fits()) {
      return false;
    }
    if (count + more > tokens.length / 2) {
      // Fourfold, so that a growing sketch is searched seldom, up to the size of its registers.
      int grown = Math.min(4 * Math.max(1, count), 2 * HllFormat.tokenLimit(precision));
      tokens = Arrays.copyOf(tokens, Math.max(count + more, Math.max(grown, tokens.length)));
    }
    return true;
  }

  private boolean fits() {
    if (unsettled) {
      count = Tokens.dropRepeats(tokens, count);
      unsettled = false;
    }
    return count <= HllFormat.tokenLimit(precision);
  }

  @Override
  Form addEntry(int entry, int entryPrecision) {
    return new SparseForm(hash, precision, tokens, count).addEntry(entry, entryPrecision);
  }

  @Override
  Form downsized(int lower) {
    return new TokenForm(hash, lower, tokens, count);
  }

  @Override
  final DenseForm dense() {
    DenseForm dense = new DenseForm(hash, precision, Registers.allocate(precision));
    for (int i = 0; i < count; i++) {
      dense.add(tokens[i]);
    }
    return dense;
  }

  @Override
  final Form settled() {
    return fits() ? this : dense();
  }

  @Override
  final boolean isEmpty() {
    return count == 0;
  }

  /** Sorting drops repeats too, so few tokens need no search first. */
  @Override
  byte[] toBytes() {
    return count <= HllFormat.tokenLimit(precision) || fits()
        ? HllFormat.writeList(HllFormat.TOKENS, precision, hash, Tokens.sorted(tokens, count))
        : dense().toBytes();
  }

  @Override
  final long arrayBytes() {
    return 4L * tokens.length;
  }

  @Override
  final int[] entries() {
    // At the top of an int, entries are as evenly spread as tokens.
    int spare = Integer.SIZE - RANK_BITS - precision;
    int[] entries = new int[count];
    for (int i = 0; i < count; i++) {
      entries[i] = (index(tokens[i]) << RANK_BITS | hash.rank(tokens[i], precision)) << spare;
    }
    entries = Tokens.sorted(entries, count);
    int kept = 0;
    for (int i = 0; i < entries.length; i++) {
      if (i + 1 == entries.length || (entries[i + 1] ^ entries[i]) >>> spare >>> RANK_BITS != 0) {
        entries[kept++] = entries[i] >>> spare;
      }
    }
    return Arrays.copyOf(entries, kept);
  }

  @Override
  final int[] histogram() {
    int[] histogram = new int[RANK_MASK + 1];
    histogram[0] = 1 << precision;
    for (int entry : entries()) {
      histogram[entry & RANK_MASK]++;
      histogram[0]--;
    }
    return histogram;
  }
}
