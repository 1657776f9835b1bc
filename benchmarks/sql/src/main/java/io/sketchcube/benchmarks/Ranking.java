package io.sketchcube.benchmarks;

import static java.util.Objects.requireNonNull;

import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Ranks work on the visits against floors: the same reading and grouping with no sketches. */
final class Ranking {
  private final Bench bench;
  private final Ratios results = new Ratios();
  private final Set<String> tables = new HashSet<>();

  /** A cell for each day and item has a few users, and one for each day and country thousands. */
  enum Cells {
    SMALL("item"),
    LARGE("country");

    final String key;

    Cells(String key) {
      this.key = key;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  Ranking(Bench bench) {
    this.bench = bench;
    bench.spark.conf().set(Bench.DISTINCT, "true");
    bench.store("visits", Bench.visits(bench.rows, bench.rows / 4));
  }

  static String sum(String value, String from) {
    return "SELECT sum(n) FROM (SELECT " + value + " AS n FROM " + from + ")";
  }

  /** Stores a table when it is first asked for. */
  String table(String name, String query) {
    if (tables.add(name)) {
      bench.store(name, query);
    }
    return name;
  }

  void time(String label, String ours, String floor, @Nullable String truth) {
    time(label, () -> bench.once(ours), () -> bench.once(floor), truth);
  }

  /** If there is a query for the truth, our row must equal its row. */
  void time(
      String label,
      Supplier<Bench.Timing> ours,
      Supplier<Bench.Timing> floor,
      @Nullable String truth) {
    if (bench.skips(label)) {
      return;
    }
    List<Trials.Best> best =
        Trials.inTurns(
            Stream.of(ours, floor)
                .map(work -> new Trials(bench.runs, Trials.AS_IS, (split, limit) -> work.get()))
                .toList());
    Bench.Timing found = best.get(0).timing();
    if (truth != null) {
      Object expected = requireNonNull(bench.once(truth).answer());
      Bench.check(
          expected.equals(found.answer()),
          label + " gave " + found.answer() + " instead of " + expected);
    }
    results.add(label, found.seconds(), best.get(1).timing().seconds());
  }

  void print() {
    results.print(System.out);
  }
}
