package io.sketchcube.hll;

import io.sketchcube.hash.HashScheme;

/**
 * How an {@link Hll} holds its values: as a {@link TokenForm}, a {@link SparseForm} or a {@link
 * DenseForm}. A change returns the form to go on with, which is this one until it is outgrown.
 */
abstract class Form {
  final HashScheme hash;
  final int precision;

  Form(HashScheme hash, int precision) {
    this.hash = hash;
    this.precision = precision;
  }

  abstract Form add(int token);

  /** Each token is in the low half of a long, and may be {@link HashScheme#NO_TOKEN}. */
  abstract Form addAll(long[] tokens, int from, int until);

  /** Adds the tokens of a stored sketch that has passed its check. */
  abstract Form addStored(byte[] bytes, int offset, int count);

  /** Raises a register of this or a higher precision, given as its index above its rank. */
  abstract Form addEntry(int entry, int entryPrecision);

  abstract Form downsized(int lower);

  abstract DenseForm dense();

  /** The form that the values call for, once repeats are dropped. */
  Form settled() {
    return this;
  }

  abstract boolean isEmpty();

  abstract byte[] toBytes();

  abstract long arrayBytes();

  /** The non-zero registers in order. */
  abstract int[] entries();

  /** For each rank, the number of registers that hold it. */
  abstract int[] histogram();

  final int index(int token) {
    return (token >>> HashScheme.RANK_BITS) & ((1 << precision) - 1);
  }

  final int tokenOf(int entry, int entryPrecision) {
    int index = entry >>> HashScheme.RANK_BITS;
    return hash.tokenOfRegister(index, entry & HashScheme.RANK_MASK, entryPrecision);
  }
}
