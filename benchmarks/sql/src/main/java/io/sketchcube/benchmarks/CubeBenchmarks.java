package io.sketchcube.benchmarks;

import io.sketchcube.spark.interop.Scala;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;

/** Building and refreshing a cube, and planning and answering queries from it. */
final class CubeBenchmarks {
  private static final String PLAIN = "Spark runs the defining query into a table";
  private static final String BY_COUNTRY =
      "SELECT country AS k, count(DISTINCT user_id) AS n FROM visits GROUP BY country";

  private CubeBenchmarks() {}

  static void run(Bench bench) {
    String columns = "SELECT item, country, user_id, ";
    bench.spark.sql(
        "CREATE TABLE visits USING parquet PARTITIONED BY (day) AS "
            + columns
            + "day FROM ("
            + Bench.visits(bench.rows, bench.rows / 4)
            + ") DISTRIBUTE BY day");
    String definition =
        "SELECT day, country, item, count(*) AS pv, count(DISTINCT user_id) AS users FROM visits"
            + " GROUP BY day, CUBE(country, item)";
    double full = Double.MAX_VALUE;
    for (int run = 0; run < 2; run++) {
      bench.spark.sql("DROP SKETCH CUBE IF EXISTS uv");
      bench.spark.sql("CREATE SKETCH CUBE uv AS " + definition);
      full = Math.min(full, bench.expect("Full build", "REFRESH SKETCH CUBE uv", "30 0 0 0"));
    }
    query(bench, "Exact distinct users by country");
    // After the queries, which have warmed Spark's aggregation up.
    if (!bench.skips(PLAIN)) {
      double spark =
          bench.with(
              Map.of(Contest.REWRITE, "false", Trials.SPLIT, "8m"),
              () -> plainBuild(bench, definition));
      System.out.printf(Locale.ROOT, "- Spark / full build: %.2f%n", spark / full);
    }

    bench.spark.sql(
        "INSERT INTO visits "
            + columns
            + "30 FROM ("
            + Bench.visits(bench.rows / 30, bench.rows / 4)
            + ")");
    query(bench, "The same with one stale day");
    double day = bench.expect("Refresh after one new day", "REFRESH SKETCH CUBE uv", "1 0 0 30");
    System.out.printf(Locale.ROOT, "- Full build / one day: %.1f%n", full / day);
  }

  /** Times Spark on the defining query, and checks a cuboid against its result. */
  private static double plainBuild(Bench bench, String definition) {
    double seconds = bench.expect(PLAIN, "CREATE TABLE plain USING parquet AS " + definition, "");
    String checksum = "SELECT count(*), bit_xor(xxhash64(day, item, pv, %s)) FROM ";
    String cuboid = checksum.formatted("rb_count(users)") + "uv__day__item";
    String plain = checksum.formatted("users") + "plain WHERE country IS NULL AND item IS NOT NULL";
    Bench.check(
        bench.spark.sql(cuboid).head().equals(bench.spark.sql(plain).head()),
        "the cuboid differs from Spark's result");
    return seconds;
  }

  private static void query(Bench bench, String title) {
    bench
        .contest(title)
        .truth(BY_COUNTRY)
        .ours("cube", BY_COUNTRY, true)
        .peer(
            "distinct operator",
            BY_COUNTRY,
            true,
            Map.of(Contest.REWRITE, "false", Bench.DISTINCT, "true"))
        .peer("Spark", BY_COUNTRY, true, Map.of(Contest.REWRITE, "false"))
        .run();
    System.out.println();
  }

  static void planning(Bench bench) {
    int[] segments = {10, 1000};
    for (int count : segments) {
      bench.spark.sql(
          "CREATE TABLE parts_%d USING parquet PARTITIONED BY (day) AS SELECT id AS user_id, id %% %1$d AS day FROM range(0, 10000, 1, 1)"
              .formatted(count));
      if (count == segments[0]) {
        withoutCube(bench, users(count) + " GROUP BY day");
      }
      bench.spark.sql("CREATE SKETCH CUBE cube_" + count + " AS " + users(count));
      bench.spark.sql("REFRESH SKETCH CUBE cube_" + count);
      Dataset<Row> answer = bench.spark.sql(users(count));
      Bench.check(
          answer.queryExecution().toString().contains("KnownFiles"), "the cube is not used");
      Bench.check(answer.head().getLong(0) == 10_000, "the cube lost users");
    }
    bench.once("SELECT 1"); // Waits until the jobs so far are counted.
    long jobs = bench.jobs.get();
    double[] medians = mediansInTurns(300, side -> plan(bench.spark, users(segments[side])));
    System.out.printf(
        Locale.ROOT,
        "- Planning 10 segments: %.1f ms; 1,000: %.1f ms, or %.2f times as long; %d jobs%n",
        1000 * medians[0],
        1000 * medians[1],
        medians[1] / medians[0],
        bench.jobs.get() - jobs);
    for (int count : segments) {
      DoubleStream times =
          DoubleStream.generate(() -> bench.once("REFRESH SKETCH CUBE cube_" + count).seconds());
      System.out.printf(
          Locale.ROOT,
          "- A refresh of %,d segments with nothing to do: %.2f s%n",
          count,
          times.limit(5).min().orElseThrow());
    }
  }

  private static String users(int segments) {
    return "SELECT count(DISTINCT user_id) AS users FROM parts_" + segments;
  }

  /** Times two sides in turns. The first third of the runs only warms them up. */
  private static double[] mediansInTurns(int runs, IntToDoubleFunction side) {
    double[][] times = new double[2][runs];
    for (int run = 0; run < 2 * runs; run++) {
      times[run % 2][run / 2] = side.applyAsDouble(run % 2);
    }
    return Stream.of(times)
        .mapToDouble(all -> Arrays.stream(all).skip(runs / 3).sorted().toArray()[runs / 3])
        .toArray();
  }

  /** Beside a session of the same context that has no extension at all. */
  private static void withoutCube(Bench bench, String query) {
    SparkSession bare = bareSession(bench.spark);
    bench.spark.conf().set(Bench.DISTINCT, "true");
    double[] medians = mediansInTurns(1500, side -> plan(side == 0 ? bench.spark : bare, query));
    System.out.printf(
        Locale.ROOT,
        "- Planning on a table with no cube: %.3f ms, against %.3f ms with no extension"
            + " (%+.1f%%)%n",
        1000 * medians[0],
        1000 * medians[1],
        100 * (medians[0] / medians[1] - 1));
  }

  /** By Spark's private constructor, since every public way applies the context's extensions. */
  private static SparkSession bareSession(SparkSession spark) {
    try {
      var constructor =
          Stream.of(SparkSession.class.getDeclaredConstructors())
              .filter(each -> each.getParameterCount() == 5)
              .findAny()
              .orElseThrow();
      constructor.setAccessible(true);
      return (SparkSession)
          constructor.newInstance(
              spark.sparkContext(),
              scala.Option.apply(spark.sharedState()),
              scala.Option.empty(),
              new SparkSessionExtensions(),
              Scala.scalaMap(Map.of()));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this Spark constructs sessions otherwise", e);
    }
  }

  private static double plan(SparkSession spark, String query) {
    long start = System.nanoTime();
    spark.sql(query).queryExecution().executedPlan();
    return (System.nanoTime() - start) / 1e9;
  }
}
