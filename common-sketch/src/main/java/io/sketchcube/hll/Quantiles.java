package io.sketchcube.hll;

/** The quantiles that confidence intervals need. StrictMath keeps them equal on every JVM. */
final class Quantiles {
  private Quantiles() {}

  /** The z for which a standard normal lies in [-z, z] with the given probability. */
  static double normal(double confidence) {
    // The probability is concave in z, so Newton's method climbs to it from below.
    double z = 0;
    for (int step = 0; step < 60; step++) {
      double density = StrictMath.sqrt(2 / Math.PI) * StrictMath.exp(-z * z / 2);
      double series = 0;
      double term = z;
      for (int divisor = 3; series + term > series; divisor += 2) {
        series += term;
        term *= z * z / divisor;
      }
      double change = confidence / density - series;
      if (change < 1e-9 || z > 8) {
        break;
      }
      z += change;
    }
    return z;
  }

  /** The least k that a Poisson variable of a small mean stays within, at that probability. */
  static int poisson(double mean, double probability) {
    if (1 - 2 * mean > probability) {
      return 0; // The first term is at least 1 - mean.
    }
    double term = StrictMath.exp(-mean);
    int k = 0;
    for (double sum = term; sum < probability && sum + term > sum; sum += term) {
      term *= mean / ++k;
    }
    return k;
  }
}
