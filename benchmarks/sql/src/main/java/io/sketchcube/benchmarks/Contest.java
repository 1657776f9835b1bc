package io.sketchcube.benchmarks;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * Contenders that answer one question, each by a query with the columns k and n. Every answer is
 * checked against an exact one from Spark's own functions.
 */
final class Contest {
  static final String OPERATOR = "spark.sketchcube.aggregate.enabled";

  record Entry(String label, boolean ours, double seconds) {}

  private enum Role {
    FLOOR,
    OURS,
    PEER
  }

  /** {@code off} is a setting that is turned off while it runs. */
  private record Contender(
      String label, Role role, String query, boolean exact, @Nullable String off) {}

  final String title;
  final List<Entry> entries = new ArrayList<>();

  private final Bench bench;
  private final List<Contender> contenders = new ArrayList<>();
  private String truthQuery = "";
  private Bench.@Nullable Timing truthTiming;
  private double floor = Double.NaN;
  private double ours = Double.NaN;

  Contest(Bench bench, String title) {
    this.bench = bench;
    this.title = title;
  }

  /**
   * Reduces a result of any size to its groups, their total, and a checksum of each group's count.
   */
  private static String digest(String query) {
    return "SELECT count(*), sum(n), bit_xor(xxhash64(k, n)) FROM (" + query + ")";
  }

  Contest truth(String query) {
    truthQuery = query;
    truthTiming = bench.once(digest(query));
    return this;
  }

  /** The same scan with {@code max}, which no distinct count can beat. */
  Contest floor(String query) {
    contenders.add(new Contender("floor: `max`", Role.FLOOR, query, false, null));
    return this;
  }

  Contest ours(String label, String query, boolean exact) {
    contenders.add(new Contender("**" + label + "**", Role.OURS, query, exact, null));
    return this;
  }

  Contest peer(String label, String query, boolean exact) {
    return peer(new Contender(label, Role.PEER, query, exact, null));
  }

  /** Ours, and the same query with a setting of ours turned off. */
  Contest onAndOff(String label, String query, boolean exact, String setting) {
    String off = "the same, " + (setting.equals(OPERATOR) ? "operator" : "rewrite") + " off";
    return ours(label, query, exact).peer(new Contender(off, Role.PEER, query, exact, setting));
  }

  private Contest peer(Contender peer) {
    if (!bench.skips(peer.label())) {
      contenders.add(peer);
    }
    return this;
  }

  /** Times the contenders in turns, and prints their table. */
  void run() {
    List<Bench.Timing> timings =
        bench.bestInTurns(
            contenders.stream().<Supplier<Bench.Timing>>map(each -> () -> time(each)).toList());
    System.out.printf(
        "%n%s%n%n| Contender | Seconds | / ours | / floor | Shuffled MB | Stored MB"
            + " |%n|---|--:|--:|--:|--:|--:|%n",
        title);
    for (int i = 0; i < timings.size(); i++) {
      Contender contender = contenders.get(i);
      if (contender.role() == Role.FLOOR) {
        floor = timings.get(i).seconds();
        ours = Double.NaN;
      } else if (contender.role() == Role.OURS) {
        ours = timings.get(i).seconds();
      }
      print(contender.label(), contender.role() == Role.OURS, timings.get(i), contender.query());
    }
  }

  private Bench.Timing time(Contender contender) {
    // A slow peer that gave the exact answer has been timed already.
    Bench.Timing truth = requireNonNull(truthTiming);
    if (contender.role() == Role.PEER
        && contender.query().equals(truthQuery)
        && truth.seconds() > Bench.BUDGET_SECONDS) {
      return truth;
    }
    Supplier<Bench.Timing> run = () -> bench.limited(digest(contender.query()));
    Bench.Timing timing = contender.off() == null ? run.get() : bench.withOff(contender.off(), run);
    return contender.role() == Role.FLOOR
        ? timing
        : checked(contender.label(), timing, contender.exact());
  }

  private Bench.Timing checked(String label, Bench.Timing timing, boolean exact) {
    Row found = timing.answer();
    Row expected = requireNonNull(requireNonNull(truthTiming).answer());
    if (found != null) {
      boolean close =
          found.getLong(0) == expected.getLong(0)
              && Math.abs((double) found.getLong(1) / expected.getLong(1) - 1) < 0.03;
      Bench.check(
          exact ? found.equals(expected) : close, label + " gave " + found + " for " + expected);
    }
    return timing;
  }

  private void print(String label, boolean isOurs, Bench.Timing timing, String query) {
    entries.add(new Entry(label.replaceAll("[`*]", ""), isOurs, timing.seconds()));
    String over = timing.answer() == null ? "over " : "";
    Matcher table = Pattern.compile("FROM (\\w+)").matcher(query);
    System.out.printf(
        Locale.ROOT,
        "| %s | %s%.2f | %s | %s | %s | %.0f |%n",
        label,
        over,
        timing.seconds(),
        ratio(over, timing.seconds() / ours),
        ratio(over, timing.seconds() / floor),
        over.isEmpty() ? String.format(Locale.ROOT, "%.1f", timing.shuffleBytes() / 1e6) : "",
        table.find() ? bench.storedBytes(table.group(1)) / 1e6 : 0);
  }

  private static String ratio(String over, double ratio) {
    return Double.isNaN(ratio) ? "" : over + String.format(Locale.ROOT, "%.2f", ratio);
  }
}
