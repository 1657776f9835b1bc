package io.sketchcube.benchmarks;

import static io.sketchcube.benchmarks.Ranking.sum;

import io.sketchcube.benchmarks.Ranking.Cells;

/** Everyday work on stored sketches. The counts must be those that plain SQL finds. */
final class Targets {
  private static final String WEEK = " OVER (PARTITION BY item ORDER BY day RANGE 6 PRECEDING)";
  private static final String RUNNING =
      " OVER (PARTITION BY item ORDER BY day, user_id ROWS UNBOUNDED PRECEDING)";

  private final Ranking ranking;

  Targets(Bench bench) {
    ranking = new Ranking(bench);
  }

  void run() {
    for (Cells cells : Cells.values()) {
      store(cells);
      rollUp(cells);
    }
    windows();
    alternatingBitmaps();
    ranking.print();
  }

  private void store(Cells cells) {
    String store = "INSERT OVERWRITE %s SELECT day, %s, %s FROM visits GROUP BY 1, 2";
    String sketches = ranking.table("stored", "SELECT 0 AS day, 0 AS k, X'' AS bm, X'' AS sk");
    String numbers = ranking.table("extremes", "SELECT 0 AS day, 0 AS k, 0L AS most, 0L AS least");
    ranking.time(
        "Store " + cells + " bitmaps and HLLs",
        store.formatted(sketches, cells.key, "rb_build(user_id), hll_build(user_id)"),
        store.formatted(numbers, cells.key, "max(user_id), min(user_id)"),
        null);
  }

  private void rollUp(Cells cells) {
    String by = " GROUP BY " + cells.key;
    String union = sum("rb_count(rb_union(bm))", daily(cells) + by);
    ranking.time(
        "Roll up " + cells + " bitmaps",
        union,
        sum("max(length(bm))", daily(cells) + by),
        sum("count(DISTINCT user_id)", "visits" + by));
    ranking.time(
        "`rb_at_least(bm, 3)` of " + cells + " bitmaps, over `rb_union`",
        sum("rb_count(rb_at_least(bm, 3))", daily(cells) + by),
        union,
        "SELECT count(*) FROM (SELECT 1 FROM visits%s, user_id HAVING count(DISTINCT day) >= 3)"
            .formatted(by));
    String pairs =
        ranking.table(
            "pairs_" + cells, "SELECT bm, bm2 FROM (" + Call.cells(cells.key, "user_id") + ")");
    ranking.time(
        "`rb_count(rb_or(a, b))` of " + cells + " bitmaps",
        sum("rb_count(rb_or(bm, bm2))", pairs),
        sum("length(bm) + length(bm2)", pairs),
        sum("count(DISTINCT user_id)", "visits GROUP BY day DIV 2, " + cells.key));
  }

  private void windows() {
    ranking.time(
        "A rolling week of small bitmaps",
        sum("rb_count(rb_union(bm)" + WEEK + ")", daily(Cells.SMALL)),
        sum("max(length(bm))" + WEEK, daily(Cells.SMALL)),
        sum(
            "count(DISTINCT user_id)",
            "(SELECT item, user_id, day, explode(sequence(day, day + 6)) AS last FROM visits)"
                + " GROUP BY item, last HAVING max(day) = last"));
    String rare = "visits WHERE item BETWEEN 1000 AND 3000";
    String sets = sum("size(collect_set(user_id)" + RUNNING + ")", rare);
    ranking.time(
        "A running `rb_build` of raw rows, over `collect_set`",
        sum("rb_count(rb_build(user_id)" + RUNNING + ")", rare),
        sets,
        sets);
  }

  private void alternatingBitmaps() {
    String probes = "(SELECT id % 4 AS k, id * 227 AS id FROM range(0, 22000, 1, 2))";
    String count =
        "SELECT /*+ BROADCAST(s) */ count_if(rb_contains(bm, id)) FROM %s JOIN %s s USING (k)";
    String sets =
        ranking.table(
            "sets", "SELECT day % 4 AS k, rb_build(user_id) AS bm FROM visits GROUP BY 1");
    String few = ranking.table("few", "SELECT k, rb_page(bm, 0, 100) AS bm FROM sets");
    ranking.time(
        "`rb_contains` on alternating large bitmaps, over small ones",
        count.formatted(probes, sets),
        count.formatted(probes, few),
        "SELECT count(DISTINCT id) FROM visits JOIN %s ON k = day %% 4 AND id = user_id"
            .formatted(probes));
  }

  private String daily(Cells cells) {
    return ranking.table(
        "daily_" + cells,
        "SELECT day, %s, rb_build(user_id) AS bm FROM visits GROUP BY 1, 2".formatted(cells.key));
  }
}
