package io.sketchcube.benchmarks;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** A table of times beside their floors, the worst first. */
final class Ratios {
  private final List<Result> results = new ArrayList<>();

  private record Result(String label, double seconds, double floor) {}

  void add(String label, double seconds, double floor) {
    results.add(new Result(label, seconds, floor));
  }

  void print(PrintStream out) {
    out.println("\n| Work | Seconds | Floor (s) | / floor |\n|---|--:|--:|--:|");
    results.sort(Comparator.comparingDouble(result -> result.floor / result.seconds));
    for (Result result : results) {
      out.printf(
          Locale.ROOT,
          "| %s | %.2f | %.2f | %.2f |%n",
          result.label,
          result.seconds,
          result.floor,
          result.seconds / result.floor);
    }
  }
}
