package io.sketchcube.spark.aggregate;

/**
 * Numbers that wait to be added to their groups.
 *
 * <p>Reaching a group's sketch takes several cache misses in a row, and those are most of the cost
 * of a row. Sorted by group, a batch reaches each sketch once, and in the order of their addresses.
 */
final class Backlog {
  /** Takes all the numbers of one group. */
  interface Sink {
    /**
     * Reads what {@link #accept} will. It comes for many groups in a row, so the misses overlap.
     */
    void prepare(int group, long[] numbers, int from, int until);

    void accept(int group, long[] numbers, int from, int until);
  }

  /** The numbers that are prepared ahead. */
  private static final int LOOKAHEAD = 256;

  private final int limit;
  private int[] groups = new int[0];
  private long[] numbers = new long[0];
  private long[] sorted = new long[0];
  private int size;

  Backlog(int limit) {
    this.limit = limit;
  }

  boolean isFull() {
    return size == numbers.length;
  }

  void add(int group, long number) {
    groups[size] = group;
    numbers[size++] = number;
  }

  /** Adds as many of the given numbers as fit, and returns how many those were. */
  int addSome(int[] theirGroups, long[] more, int from, int until) {
    int count = Math.min(until - from, numbers.length - size);
    System.arraycopy(theirGroups, from, groups, size, count);
    System.arraycopy(more, from, numbers, size, count);
    size += count;
    return count;
  }

  /** Passes all numbers on. If it was full, it then takes more room, up to its limit. */
  void drain(int groupCount, Sink sink) {
    if (size == 0 || groupCount > 8 * size) {
      for (int i = 0; i < size; i++) {
        sink.prepare(groups[i], numbers, i, i + 1);
        sink.accept(groups[i], numbers, i, i + 1);
      }
    } else if (groupCount == 1) {
      sink.prepare(0, numbers, 0, size);
      sink.accept(0, numbers, 0, size);
    } else {
      drainSorted(groupCount, sink);
    }
    // A few groups gain nothing from a batch that is larger than the cache.
    if (isFull() && size < Math.min(limit, 4096L * groupCount)) {
      int length = Math.max(64, 2 * size);
      groups = new int[length];
      numbers = new long[length];
      sorted = new long[length];
    }
    size = 0;
  }

  private void drainSorted(int groupCount, Sink sink) {
    int[] next = new int[groupCount];
    for (int i = 0; i < size; i++) {
      next[groups[i]]++;
    }
    for (int group = 0, at = 0; group < groupCount; group++) {
      int count = next[group];
      next[group] = at;
      at += count;
    }
    for (int i = 0; i < size; i++) {
      sorted[next[groups[i]]++] = numbers[i];
    }
    for (int group = 0, from = 0; from < size; ) {
      int ahead = group;
      for (int at = from; at < size && at - from < LOOKAHEAD; at = next[ahead++]) {
        if (next[ahead] > at) {
          sink.prepare(ahead, sorted, at, next[ahead]);
        }
      }
      for (; group < ahead; from = next[group++]) {
        if (next[group] > from) {
          sink.accept(group, sorted, from, next[group]);
        }
      }
    }
  }

  long heapBytes() {
    return 20L * numbers.length;
  }
}
