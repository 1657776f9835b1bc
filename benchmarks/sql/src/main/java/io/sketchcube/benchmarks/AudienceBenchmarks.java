package io.sketchcube.benchmarks;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.Row;

/** Filtering by a bitmap, retention, and windows over days. */
final class AudienceBenchmarks {
  private AudienceBenchmarks() {}

  static void run(Bench bench) {
    bench.store("visits", Bench.visits(bench.rows, bench.rows / 4));
    filter(bench, "small", 80_000);
    filter(bench, "large", 8_000_000);
    retention(bench);
    for (String frame : List.of("UNBOUNDED", "29")) {
      System.out.printf(
          "%nA window of ROWS %s PRECEDING over daily sketches of 20,000 users:%n", frame);
      for (int days : new int[] {365, 730, 1460}) {
        window(bench, frame, days);
      }
    }
  }

  /** An audience of a tenth of the ids in a range, so that its bitmap takes a bit for each. */
  private static void filter(Bench bench, String name, long range) {
    bench.store(
        name + "_ids",
        "SELECT id FROM range(%d) WHERE pmod(xxhash64(id), 10) = 0".formatted(range));
    bench.store(name + "_audience", "SELECT rb_build(id) AS bm FROM " + name + "_ids");
    String facts = "SELECT 0 AS k, count(*) AS n FROM visits WHERE ";
    String id = "user_id % " + range;
    String semiJoin = facts + id + " IN (SELECT id FROM " + name + "_ids)";
    int bytes = bench.spark.sql("SELECT length(bm) FROM " + name + "_audience").head().getInt(0);
    bench
        .contest(String.format(Locale.ROOT, "Filter by a bitmap of %,d bytes", bytes))
        .truth(semiJoin)
        .ours(
            "`rb_contains`",
            facts + "rb_contains((SELECT bm FROM " + name + "_audience), " + id + ")",
            true)
        .peer("semi-join", semiJoin, true)
        .run();
  }

  private static void retention(Bench bench) {
    bench.store("daily", "SELECT day, rb_build(user_id) AS bm FROM visits GROUP BY day");
    String selfJoin =
        "WITH active AS (SELECT DISTINCT day, user_id FROM visits) SELECT a.day * 100 + b.day AS k,"
            + " count(*) AS n FROM active a JOIN active b ON a.user_id = b.user_id AND a.day <="
            + " b.day GROUP BY 1";
    bench
        .contest("A retention triangle of 30 days")
        .truth(selfJoin)
        .ours(
            "`rb_and_count`",
            "SELECT a.day * 100 + b.day AS k, rb_and_count(a.bm, b.bm) AS n FROM daily a JOIN daily"
                + " b ON a.day <= b.day",
            true)
        .peer("self-join", selfJoin, true)
        .run();
  }

  private static void window(Bench bench, String frame, int days) {
    String table = "days_" + frame + days;
    bench.store(
        table,
        "SELECT day, rb_build(u) AS bm, hll_build(u) AS sk FROM (SELECT id DIV 20000 AS day, id * 7919 %% 1000000 AS u FROM range(%d)) GROUP BY day"
            .formatted(20_000L * days));
    long most = frame.equals("29") ? 600_000 : 1_000_000;
    Bench.Timing timing =
        bench.best(
            ("SELECT max(exact), max(near) FROM (SELECT rb_count(rb_union(bm) OVER w) exact,"
                 + " hll_estimate(hll_union(sk) OVER w) near FROM %s WINDOW w AS (ORDER BY day ROWS"
                 + " %s PRECEDING))")
                .formatted(table, frame));
    Row answer = requireNonNull(timing.answer());
    Bench.check(
        answer.getLong(0) == most && Math.abs(answer.getLong(1) - most) < 0.04 * most,
        answer + " for " + most);
    System.out.printf(Locale.ROOT, "- %d days: %.2f s%n", days, timing.seconds());
  }

  static void explode(Bench bench) {
    bench.expect(
        "`rb_explode` of all ids",
        "SELECT count(*), max(id) FROM (SELECT rb_explode(bm) FROM (SELECT rb_build(3 * id) AS bm FROM range(%d)))"
            .formatted(bench.rows),
        bench.rows + " " + 3 * (bench.rows - 1));
  }
}
