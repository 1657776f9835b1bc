package io.sketchcube.benchmarks;

import static java.util.Objects.requireNonNull;

import io.sketchcube.launcher.Scratch;
import io.sketchcube.launcher.SqlEngine;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Unmatched;

/** {@code ./sketchcube bench hive}: our functions beside Hive's DataSketches ones and max. */
@Command(name = "sketchcube bench hive", mixinStandardHelpOptions = true)
public final class HiveBenchmarks implements Callable<Integer> {
  // A comparison's queries are these three after our HLL's and the peer's.
  private static final int BITMAP = 2;
  private static final int FLOOR = 3;

  /** Hive vectorizes only its own aggregates, and reads rows one by one for any other. */
  private static final int FLOOR_BY_ROWS = 4;

  @Option(names = "--rows", description = "The scale. Default: ${DEFAULT-VALUE}.")
  long rows = 20_000_000;

  @Option(names = "--runs", description = "Runs of each query. Default: ${DEFAULT-VALUE}.")
  int runs = 5;

  @Option(names = "--skip", paramLabel = "REGEX", description = "Leaves out work by its label.")
  Pattern skip = Pattern.compile("^$");

  /** The options of the Spark benchmarks, when all suites run. */
  @Unmatched List<String> others = new ArrayList<>();

  private final PrintStream out = System.out;

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new HiveBenchmarks()).execute(arguments));
  }

  @Override
  public Integer call() throws Exception {
    Path scratch = Scratch.create();
    // Tez prints its progress to standard output.
    System.setOut(System.err);
    // By name, because this module is compiled against Spark, whose class path excludes Hive 4.
    try (SqlEngine hive =
        (SqlEngine)
            Class.forName("io.sketchcube.launcher.hive.EmbeddedHive")
                .getMethod("start", Path.class, Path.class, Path.class, Map.class)
                .invoke(
                    null,
                    Path.of(System.getProperty("sketchcube.jar")),
                    scratch.resolve("warehouse"),
                    scratch,
                    Map.of())) {
      first(
          hive,
          """
          CREATE TABLE visits STORED AS ORC AS
          SELECT CAST(rand(1) * 30 AS INT) AS day, CAST(pow(100000, rand(2)) AS INT) AS item, CAST(rand(4) * 50 AS INT) AS country,
            CAST(rand(3) * %d AS BIGINT) AS user_id
          FROM (SELECT 1 AS one) o LATERAL VIEW posexplode(split(space(%d), ' ')) a AS i, x
            LATERAL VIEW posexplode(split(space(999), ' ')) b AS j, y\
          """
              .formatted(rows / 4, rows / 1000 - 1));
      if (!skip.matcher("Build and roll up").find()) {
        aggregate(hive);
      }
      survey(hive);
    }
    return 0;
  }

  private void aggregate(SqlEngine hive) throws Exception {
    String cells =
        "CREATE TABLE %s STORED AS ORC AS SELECT day, item, %s AS sk FROM visits GROUP BY day,"
            + " item";
    first(hive, cells.formatted("ours", "hll_build(user_id)"));
    first(hive, cells.formatted("theirs", "ds_hll_sketch(user_id, 14)"));
    first(hive, cells.formatted("bitmaps", "rb_build(user_id)"));
    out.println(
        """
        | Work in Hive | Floor (s) | Floor by rows / floor | Our HLL / floor | DataSketches / floor | Our bitmap / floor |
        |---|--:|--:|--:|--:|--:|\
        """);
    for (String key : List.of("day", "item")) {
      String query = "SELECT sum(n) FROM (SELECT %s AS n FROM %s GROUP BY " + key + ") t";
      double truth =
          Double.parseDouble(first(hive, query.formatted("count(DISTINCT user_id)", "visits")));
      compare(
          hive,
          "Build by " + key,
          truth,
          query.formatted("hll_estimate(hll_build(user_id))", "visits"),
          query.formatted("ds_hll_estimate(ds_hll_sketch(user_id, 14))", "visits"),
          query.formatted("rb_count(rb_build(user_id))", "visits"),
          query.formatted("max(user_id)", "visits"));
      compare(
          hive,
          "Roll-up by " + key,
          truth,
          query.formatted("hll_estimate(hll_union(sk))", "ours"),
          query.formatted("ds_hll_estimate(ds_hll_union(sk, 14))", "theirs"),
          query.formatted("rb_count(rb_union(sk))", "bitmaps"),
          query.formatted("max(length(sk))", "ours"));
    }
  }

  /** The calls of Spark's survey, on dense ids. */
  private void survey(SqlEngine hive) throws Exception {
    Ratios ratios = new Ratios();
    for (String key : List.of("item", "country")) {
      Map<String, Double> floors = new HashMap<>();
      for (Call call : Call.all()) {
        String label = "`%s`, %s".formatted(call.sql(), key.equals("item") ? "small" : "large");
        if (skip.matcher(label).find()) {
          continue;
        }
        if (floors.isEmpty()) {
          first(
              hive,
              "CREATE TABLE by_%s STORED AS ORC AS %s".formatted(key, Call.cells(key, "user_id")));
        }
        String query = "SELECT %s(n) FROM (SELECT %s AS n FROM by_" + key + "%s) t";
        String by = call.isAggregate() ? " GROUP BY k" : "";
        if (!floors.containsKey(call.floor())) {
          floors.put(call.floor(), best(hive, query.formatted("sum", call.floor(), by)));
        }
        double floor = requireNonNull(floors.get(call.floor()));
        ratios.add(label, best(hive, query.formatted("count", call.sql(), by)), floor);
      }
    }
    ratios.print(out);
  }

  private double best(SqlEngine hive, String query) throws Exception {
    double best = Double.MAX_VALUE;
    for (int run = 0; run < runs; run++) {
      long start = System.nanoTime();
      first(hive, query);
      best = Math.min(best, (System.nanoTime() - start) / 1e9);
    }
    return best;
  }

  private void compare(SqlEngine hive, String label, double truth, String... queries)
      throws Exception {
    double[] best = new double[queries.length + 1];
    Arrays.fill(best, Double.MAX_VALUE);
    for (int run = 0; run < best.length * runs; run++) {
      int turn = run % best.length;
      first(hive, "SET hive.vectorized.execution.enabled=" + (turn != FLOOR_BY_ROWS));
      long start = System.nanoTime();
      double found = Double.parseDouble(first(hive, queries[Math.min(turn, FLOOR)]));
      best[turn] = Math.min(best[turn], (System.nanoTime() - start) / 1e9);
      if (turn < FLOOR && Math.abs(found / truth - 1) > (turn == BITMAP ? 0 : 0.03)) {
        throw new IllegalStateException(
            "Wrong answer: " + queries[turn] + " gave " + found + " for " + truth);
      }
    }
    first(hive, "SET hive.vectorized.execution.enabled=true");
    out.printf(
        Locale.ROOT,
        "| %s | %.2f | %.2f | %.2f | %.2f | %.2f |%n",
        label,
        best[FLOOR],
        best[FLOOR_BY_ROWS] / best[FLOOR],
        best[0] / best[FLOOR],
        best[1] / best[FLOOR],
        best[BITMAP] / best[FLOOR]);
  }

  private static String first(SqlEngine hive, String statement) throws Exception {
    StringBuilder value = new StringBuilder();
    hive.execute(statement, row -> value.append(row.get(0)));
    return value.toString();
  }
}
