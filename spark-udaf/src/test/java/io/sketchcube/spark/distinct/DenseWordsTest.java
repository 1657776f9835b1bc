package io.sketchcube.spark.distinct;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DenseWordsTest {
  private static void note(Words step, Map<List<Long>, Long> bits) {
    for (int i = 0; i < step.count; i++) {
      bits.merge(
          Arrays.asList((long) step.groups[i], step.words[i]), step.bits[i], (a, b) -> a | b);
    }
  }

  @ParameterizedTest
  @CsvSource({"0, 1", "-1000, 3", "0, 32", "-9223372036854775808, 3", "9223372036854770000, 16"})
  void whatItTakesAndWhatItLetsPassAreAllNumbers(long least, int conditions) {
    Random random = new Random(1);
    Lanes lanes = new Lanes(conditions, true);
    DenseWords dense = new DenseWords(1);
    Words step = new Words();
    Map<List<Long>, Long> given = new HashMap<>();
    Map<List<Long>, Long> found = new HashMap<>();
    int passed = 0;
    for (int steps = 0; steps < 100; steps++) {
      for (int i = 0; i < 200; i++) {
        long number = i == 0 ? random.nextLong() : least + random.nextInt(5000);
        long met = Math.max(1, random.nextLong() >>> (64 - conditions));
        step.addNumber(random.nextInt(4), number, met, lanes);
      }
      for (int group = 0; group < 4; group++) {
        step.add(group, Lanes.NULL_WORD, 1);
      }
      note(step, given);
      dense.takeFrom(step);
      note(step, found);
      passed += step.count;
      step.count = 0;
    }
    for (; dense.moveTo(step); step.count = 0) {
      note(step, found);
    }
    assertThat(found).isEqualTo(given);
    // Of 20,400: the 4,300 until the first sample is complete, and then only strays and NULLs.
    assertThat(passed).isLessThan(5000);
  }
}
