package io.sketchcube.hll;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccuracyTest {
  private static final int TRIALS = 1000;
  private static final double[] CONFIDENCES = {0.68, 0.95, 0.99};

  /** The outcomes of many trials at one size. */
  private static final class Errors {
    double sum;
    double squares;
    int offByTwo;
    final int[] covered = new int[CONFIDENCES.length];

    void record(Hll sketch, long truth) {
      long estimate = sketch.estimate();
      double error = (estimate - truth) / (double) truth;
      sum += error;
      squares += error * error;
      offByTwo += Math.abs(estimate - truth) > 1 ? 1 : 0;
      for (int i = 0; i < covered.length; i++) {
        Bounds bounds = sketch.bounds(CONFIDENCES[i]);
        covered[i] += bounds.lower() <= truth && truth <= bounds.upper() ? 1 : 0;
      }
    }

    void check(int precision, long truth) {
      double standardError = 1.04 / Math.sqrt(1 << precision);
      String at = "p=" + precision + " n=" + truth;
      double rmse = Math.sqrt(squares / TRIALS);
      System.out.printf(
          "%s RMSE/theory=%.3f covered=%s%n", at, rmse / standardError, Arrays.toString(covered));
      assertThat(rmse).as("RMSE " + at).isLessThan(1.1 * standardError);
      assertThat(Math.abs(sum / TRIALS)).as("bias " + at).isLessThan(0.17 * standardError);
      if (precision == 14 && truth <= 2000) {
        assertThat(offByTwo).as("off by more than 1 " + at).isLessThanOrEqualTo(1);
      }
      for (int i = 0; i < covered.length; i++) {
        double expected = TRIALS * CONFIDENCES[i];
        double slack = 3.5 * Math.sqrt(expected * (1 - CONFIDENCES[i]));
        // Whole numbers make the interval of a small count wider than it need be.
        double most = truth >= 2L << precision ? expected + slack + 15 : TRIALS;
        assertThat((double) covered[i]).as("coverage " + at).isBetween(expected - slack, most);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"8,false", "8,true", "11,false", "14,false", "14,true"})
  void realValues(int precision, boolean uuids) {
    int m = 1 << precision;
    TreeMap<Long, Errors> bySize = new TreeMap<>();
    LongStream.of(
            1, 2, 10, 100, 2000, m / 8, m / 8 + 1, m / 6, m / 5, m / 2, m, 2L * m, 3L * m, 5L * m)
        .forEach(size -> bySize.put(size, new Errors()));
    SplittableRandom random = new SplittableRandom(precision);
    for (long trial = 0; trial < TRIALS; trial++) {
      Hll sketch = new Hll(precision);
      long count = 0;
      for (Map.Entry<Long, Errors> size : bySize.entrySet()) {
        for (; count < size.getKey(); count++) {
          if (uuids) {
            sketch.add(new UUID(random.nextLong(), random.nextLong()).toString());
          } else {
            sketch.add(trial * 1_000_000 + count);
          }
        }
        size.getValue().record(sketch, count);
      }
    }
    bySize.forEach((size, errors) -> errors.check(precision, size));
  }

  @ParameterizedTest
  @CsvSource({"8,100000", "8,1000000000", "14,1000000", "14,30000000", "14,1000000000"})
  void simulatedRegisters(int precision, long truth) {
    SplittableRandom random = new SplittableRandom(truth);
    Errors errors = new Errors();
    for (int trial = 0; trial < TRIALS; trial++) {
      Hll sketch = simulate(precision, truth, random);
      assertThat(sketch.toBytes().length).isLessThanOrEqualTo(8400);
      errors.record(sketch, truth);
    }
    errors.check(precision, truth);
  }

  /** A register of n values in all is at most k with probability exp(-n / m / 2^k). */
  static Hll simulate(int precision, long count, SplittableRandom random) {
    Hll sketch = new Hll(precision);
    for (int index = 0; index < 1 << precision; index++) {
      int rank = 1 + Math.getExponent(count / (double) (1 << precision) / random.nextExponential());
      if (rank > 0) {
        HllParts.addRegister(sketch, index, Math.min(rank, 65 - precision));
      }
    }
    return sketch;
  }
}
