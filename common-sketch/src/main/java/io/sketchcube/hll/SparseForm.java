package io.sketchcube.hll;

import io.sketchcube.hash.HashScheme;

/**
 * A few imported registers, each as a token that would raise it. This keeps a small import small.
 */
final class SparseForm extends TokenForm {
  /** With more, working on registers is faster. */
  static final int MAX_ENTRIES = 256;

  SparseForm(HashScheme hash, int precision, int[] tokens, int count) {
    super(hash, precision, tokens, count);
  }

  @Override
  Form addEntry(int entry, int entryPrecision) {
    return count >= MAX_ENTRIES
        ? dense().addEntry(entry, entryPrecision)
        : add(tokenOf(entry, entryPrecision));
  }

  @Override
  Form downsized(int lower) {
    return new SparseForm(hash, lower, tokens, count);
  }

  @Override
  byte[] toBytes() {
    return count <= HllFormat.sparseLimit(precision)
        ? HllFormat.writeList(HllFormat.SPARSE, precision, hash, entries())
        : dense().toBytes();
  }
}
