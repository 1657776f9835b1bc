package io.sketchcube.spark.aggregate;

import io.sketchcube.format.Slice;
import io.sketchcube.function.NumberInput;
import java.util.Arrays;

/**
 * The rows that wait for some consecutive groups: numbers, or else small sketches.
 *
 * <p>Reaching a group's state takes several cache misses in a row, and keeping millions of states
 * keeps the collector busy. Sorted by group, a backlog reaches each state once. A group whose rows
 * all still wait at the end has a state only for the moment in which it is put out.
 */
final class Backlog {
  static final int GROUP_BITS = 13;

  /** So few that sorting stays in the cache. */
  static final int GROUPS = 1 << GROUP_BITS;

  private static final int MAX_SKETCH_BYTES = 8 << 20;

  /** Takes a stored sketch into a state. */
  interface SketchInput {
    void add(Object state, byte[] bytes, int offset, int length);
  }

  /** The low bits of each row's group. */
  private char[] groups = new char[0];

  /** The numbers, or the positions and lengths in {@link #sketches}. */
  private long[] numbers = new long[0];

  private int size;
  private byte[] sketches = new byte[0];
  private int sketchBytes;

  /** Once sorted, where each group's rows end. */
  private int[] ends = new int[0];

  @SuppressWarnings("UnusedVariable") // Without a store the JIT would drop the reads ahead.
  private int touched;

  boolean isFull() {
    return size == numbers.length;
  }

  boolean hasRoomFor(Slice sketch) {
    return !isFull() && sketch.length() <= sketches.length - sketchBytes;
  }

  /** Makes room for a row with so many bytes, unless that would pass a limit of rows. */
  boolean grow(int limit, int bytes) {
    if ((isFull() && size >= limit) || sketchBytes + bytes > MAX_SKETCH_BYTES) {
      return false;
    }
    if (isFull()) {
      groups = Arrays.copyOf(groups, Math.max(64, 2 * size));
      numbers = Arrays.copyOf(numbers, groups.length);
    }
    if (sketchBytes + bytes > sketches.length) {
      sketches = Arrays.copyOf(sketches, 2 * Integer.highestOneBit(sketchBytes + bytes - 1 | 1024));
    }
    return true;
  }

  void add(int group, long number) {
    groups[size] = (char) (group & (GROUPS - 1));
    numbers[size++] = number;
  }

  /** Adds as many of the given numbers as fit, and returns how many those were. */
  int addSome(int[] theirGroups, long[] more, int from, int until) {
    int count = Math.min(until - from, numbers.length - size);
    for (int i = 0; i < count; i++) {
      groups[size + i] = (char) (theirGroups[from + i] & (GROUPS - 1));
    }
    System.arraycopy(more, from, numbers, size, count);
    size += count;
    return count;
  }

  void add(int group, Slice sketch) {
    System.arraycopy(sketch.array(), sketch.offset(), sketches, sketchBytes, sketch.length());
    add(group, (long) sketchBytes << 32 | sketch.length());
    sketchBytes += sketch.length();
  }

  /** Sorts the rows of so many groups, by way of an array that can hold them. */
  void sort(int groupCount, long[] spare) {
    int[] next = new int[groupCount];
    ends = next;
    if (groupCount == 1) {
      next[0] = size;
      return;
    }
    for (int i = 0; i < size; i++) {
      next[groups[i]]++;
    }
    for (int group = 0, at = 0; group < groupCount; group++) {
      int count = next[group];
      next[group] = at;
      at += count;
    }
    for (int i = 0; i < size; i++) {
      spare[next[groups[i]]++] = numbers[i];
    }
    System.arraycopy(spare, 0, numbers, 0, size);
  }

  int size() {
    return size;
  }

  boolean isSorted() {
    return ends.length > 0;
  }

  /** Whether a group has rows here. This and the next two need them sorted. */
  boolean has(int group) {
    return end(group) > start(group);
  }

  void passNumbers(int group, NumberInput<Object> input, Object state) {
    input.addAll(state, numbers, start(group), end(group));
  }

  void passSketches(int group, SketchInput input, Object state) {
    int from = start(group);
    int until = end(group);
    int sum = 0;
    // In a short loop of their own, the cache misses overlap.
    for (int i = from; i < until; i++) {
      int at = (int) (numbers[i] >>> 32);
      sum += sketches[at] + sketches[at + (int) numbers[i] - 1];
    }
    touched += sum;
    for (int i = from; i < until; i++) {
      input.add(state, sketches, (int) (numbers[i] >>> 32), (int) numbers[i]);
    }
  }

  private int start(int group) {
    return (group & (GROUPS - 1)) == 0 ? 0 : end(group - 1);
  }

  private int end(int group) {
    return ends[group & (GROUPS - 1)];
  }

  /** Forgets the rows, and keeps their room. */
  void clear() {
    size = 0;
    sketchBytes = 0;
    ends = new int[0];
  }

  long heapBytes() {
    return 10L * numbers.length + sketches.length;
  }
}
