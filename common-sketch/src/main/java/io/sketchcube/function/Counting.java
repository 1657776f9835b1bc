package io.sketchcube.function;

/** An aggregation whose result is the count of another's. It runs in windows, a state at a time. */
final class Counting<S> implements Aggregation<S> {
  private final Aggregation<S> counted;

  Counting(Aggregation<S> counted) {
    this.counted = counted;
  }

  @Override
  public S create() {
    return counted.createRoomy();
  }

  @Override
  public long update(S state, Arguments row) {
    return counted.update(state, row);
  }

  @Override
  public void merge(S state, byte[] bytes, int offset, int length) {
    counted.merge(state, bytes, offset, length);
  }

  @Override
  public byte[] save(S state) {
    return counted.save(state);
  }

  @Override
  public Object finish(S state) {
    return count(state);
  }

  @Override
  public long count(S state) {
    return counted.count(state);
  }

  @Override
  public long heapBytes(S state) {
    return counted.heapBytes(state);
  }
}
