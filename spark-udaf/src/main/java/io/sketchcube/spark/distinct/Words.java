package io.sketchcube.spark.distinct;

import io.sketchcube.spark.aggregate.BatchRows;

/** A few entries of numbers on their way to {@link Entries}, as columns. */
final class Words {
  /** Each row of a step has a value, and its group may need an entry besides. */
  static final int STEP = 2 * BatchRows.STEP;

  final int[] groups = new int[STEP];
  final long[] words = new long[STEP];
  final long[] bits = new long[STEP];
  int count;

  /**
   * Drops each entry that equals the one before it, with no branch: nothing predicts a run's end.
   */
  void dropRuns() {
    int kept = 0;
    int group = -1;
    long word = 0;
    long wordBits = 0;
    for (int i = 0; i < count; i++) {
      long difference = (groups[i] ^ group) | (words[i] ^ word) | (bits[i] ^ wordBits);
      group = groups[i];
      word = words[i];
      wordBits = bits[i];
      groups[kept] = group;
      words[kept] = word;
      bits[kept] = wordBits;
      kept += (int) ((difference | -difference) >>> 63);
    }
    count = kept;
  }

  void add(int group, long word, long wordBits) {
    groups[count] = group;
    words[count] = word;
    bits[count++] = wordBits;
  }

  void addNumber(int group, long number, long conditions, Lanes lanes) {
    add(group, number >> lanes.shift, lanes.bits(number, conditions));
  }
}
