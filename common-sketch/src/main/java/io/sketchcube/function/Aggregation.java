package io.sketchcube.function;

import io.sketchcube.hll.Hll;

/**
 * An aggregate function with its constants filled in. An engine keeps one state for each group. An
 * instance holds scratch space, so each task needs its own.
 *
 * @param <S> the state of a group
 */
public interface Aggregation<S> {
  S create();

  /** A state that is one of only a few, and so may spend memory to gain time. */
  default S createRoomy() {
    return create();
  }

  /** Adds a row, and returns by how much {@link #heapBytes} grew, which saves two calls a row. */
  long update(S state, Arguments row);

  /** Whether a row comes down to its first argument's bytes, which {@link #add} then takes. */
  default boolean takesSketches() {
    return false;
  }

  /** Does what {@link #update} does with a row of this stored sketch. */
  default void add(S state, byte[] bytes, int offset, int length) {
    merge(state, bytes, offset, length);
  }

  /** Adds a partial result that {@link #save} made. */
  void merge(S state, byte[] bytes, int offset, int length);

  /** The state as a partial result. It stays usable, as running windows need. */
  byte[] save(S state);

  /** The function's result, in the form that {@link Scalar} describes. The state stays usable. */
  default Object finish(S state) {
    return save(state);
  }

  /** What {@link SqlFunction#countedBy} would make of the result, without serializing it. */
  default long count(S state) {
    throw new UnsupportedOperationException("this aggregate declares no counting function");
  }

  long heapBytes(S state);

  /** The heap to allow for a state that will keep growing: a dense HLL's, or two dense chunks'. */
  default long grownHeapBytes() {
    return 1 << Hll.DEFAULT_PRECISION;
  }
}
