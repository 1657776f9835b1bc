package io.sketchcube.tests;

import static io.sketchcube.tests.Sql.row;
import static io.sketchcube.tests.Sql.rows;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sketchcube.spark.aggregate.AggregateExec;
import io.sketchcube.spark.interop.Scala;
import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.ui.SQLAppStatusStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The aggregation operator gives the bytes that Spark's own planning gives. */
class OperatorIT {
  private static final String ENABLED = "spark.sketchcube.aggregate.enabled";
  private static final String MAX_MEMORY = "spark.sketchcube.aggregate.maxMemory";
  private static final List<String> KEYS =
      Arrays.asList(
          "i", "l", "d", "s", "f", "st", "dec", "arr", "bin", "i % 3", "upper(s)", "f * 0");
  private static final List<String> SKETCHES =
      Arrays.asList(
          "hll_build(id)",
          "hll_build(s, 8)",
          "hll_build(st)",
          "hll_estimate(hll_build(l, 9))",
          "rb_build(l)",
          "rb_count(rb_build(id))",
          "rb_build(id, 7)",
          "hll_union(sk)",
          "rb_union(bm)",
          "rb_count(rb_union(bm))",
          "rb_intersect(bm)",
          "rb_at_least(bm, 2)",
          "rb_funnel(bm, i, array(1, 2))",
          "hll_build(1)",
          "rb_build(60 DIV (i + 1)) FILTER (WHERE i > 0)",
          "hll_estimate(hll_build(d) FILTER (WHERE s < 'k5'))");
  private static final List<String> ORDINARY =
      Arrays.asList(
          "count(*)",
          "count(s, i)",
          "sum(l)",
          "sum(dec)",
          "avg(i)",
          "avg(dec)",
          "min(s)",
          "max(st)",
          "min(bin)",
          "max(arr)",
          "max(d)",
          "count(*) FILTER (WHERE i > 5)",
          "sum(i) + count(f)");

  private final SparkSession spark = TestEngine.session();

  private static synchronized void createFacts() {
    rows(
        "CREATE TABLE IF NOT EXISTS operator_facts USING parquet AS SELECT id, nullif(CAST(id * 7 %"
            + " 41 AS INT) - 1, 3) AS i, nullif(xxhash64(id % 700) DIV 100000 * (id % 2), 0) AS l,"
            + " date_add(DATE '1969-12-25', CAST(id % 13 AS INT)) AS d, CASE id % 9 WHEN 0 THEN"
            + " NULL WHEN 1 THEN '' ELSE repeat('k' || id % 300, 1 + CAST(id % 3 AS INT)) END AS s,"
            + " CAST(elt(1 + CAST(id % 6 AS INT), '0.0', '-0.0', 'NaN', '1.5', NULL, '-1') AS"
            + " DOUBLE) AS f, struct(IF(id % 5 = 0, NULL, id % 4) AS a, 'x' || id % 3 AS b) AS st,"
            + " CAST(id % 11 / 4 AS DECIMAL(25, 2)) AS dec, array(id % 2, id % 3) AS arr, CAST('b'"
            + " || id % 17 AS BINARY) AS bin, IF(id % 8 = 0, NULL, hll_of(array(id, id % 100), 10 +"
            + " id % 3)) AS sk, rb_of(array(1, id % 5, id * 70001)) AS bm FROM range(0, 6000, 1,"
            + " 3)");
  }

  private static List<String> some(List<String> choices, int count, Random random) {
    List<String> shuffled = new ArrayList<>(choices);
    Collections.shuffle(shuffled, random);
    return new ArrayList<>(shuffled.subList(0, count));
  }

  @Property(seed = "1", tries = 30, shrinking = net.jqwik.api.ShrinkingMode.OFF)
  void randomQueriesGiveTheSameRowsWithTheOperatorOnAndOff(@ForAll long seed) {
    createFacts();
    Random random = new Random(seed);
    List<String> keys = some(KEYS, random.nextInt(4), random);
    List<String> columns = some(SKETCHES, 1 + random.nextInt(3), random);
    columns.addAll(some(ORDINARY, random.nextInt(4), random));
    Collections.shuffle(columns, random);
    columns.addAll(keys);
    String source =
        some(
                Arrays.asList(
                    "",
                    "",
                    " WHERE id % 3 > 0",
                    " WHERE id < 0",
                    " DISTRIBUTE BY i",
                    " DISTRIBUTE BY rand(1)"),
                1,
                random)
            .get(0);
    String groups = String.join(", ", keys);
    String query =
        "SELECT "
            + String.join(", ", columns)
            + " FROM (SELECT * FROM operator_facts"
            + source
            + ")"
            + (keys.isEmpty()
                ? ""
                : " GROUP BY " + (random.nextInt(3) == 0 ? "CUBE(" + groups + ")" : groups));
    String[] settings = {
      MAX_MEMORY,
      some(Arrays.asList("20k", "200k", "1g"), 1, random).get(0),
      "spark.sql.adaptive.enabled",
      "" + random.nextBoolean(),
      "spark.sql.shuffle.partitions",
      "" + (1 + random.nextInt(4))
    };
    assertThat(row("EXPLAIN " + query)).contains("SketchAggregate");
    assertThat(TestEngine.with(() -> sorted(query), settings))
        .as("%s with %s", query, Arrays.toString(settings))
        .isEqualTo(TestEngine.with(() -> sorted(query), ENABLED, "false"));
  }

  /**
   * Enough rows to fill the first groups' backlogs, and enough groups for several. The keys' ranges
   * grow on the way, and end too long for a grid.
   */
  @Test
  void manyGroupsOfIntegerPairsGiveSparksCounts() {
    rows(
        "CREATE TABLE operator_pairs USING parquet AS SELECT CAST(IF(id % 3 = 0, id DIV 90000, id %"
            + " 5) - 2 AS INT) AS a, CASE WHEN id = 777777 THEN NULL WHEN id > 1190000 THEN id *"
            + " 999999999 WHEN id % 9 > 0 THEN id % 4 ELSE id DIV 120 END AS b, id * id % 100003 AS"
            + " u FROM range(0, 1200000, 1, 1)");
    String counts =
        "SELECT count(*), sum(hash(a, b, n)) FROM (SELECT a, b, %s AS n FROM operator_pairs GROUP"
            + " BY a, b)";
    assertThat(row(counts.formatted("rb_count(rb_build(u))")))
        .isEqualTo(
            TestEngine.with(
                () -> row(counts.formatted("count(DISTINCT u)")),
                "spark.sketchcube.distinct.enabled",
                "false"));
  }

  private static List<String> sorted(String query) {
    return rows(query).stream().sorted().collect(toList());
  }

  /** Files are read a column at a time, from vectors whose kinds differ by format and column. */
  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc"})
  void everyKindOfColumnVectorGivesTheSameRows(String format) {
    String table = "vectors_" + format;
    rows(
        "CREATE TABLE "
            + table
            + " USING "
            + format
            + " PARTITIONED BY (part) AS SELECT xxhash64(id) AS wide, CAST(id % 50 - 9 AS INT) AS"
            + " few, IF(id % 1000 < 3, NULL, id % 777) AS gaps, 5 AS same, nullif(CAST(id % 3 AS"
            + " INT), 0) AS part FROM range(0, 20000, 1, 1)");
    rows("ALTER TABLE " + table + " ADD COLUMNS (added BIGINT)");
    List<String> columns = Arrays.asList("wide", "few", "gaps", "same", "part", "added");
    String sketches =
        columns.stream()
            .map(column ->
                "hll_build(@, 9), rb_build(@), hll_build(@, 9, 'kylin')".replace("@", column))
            .collect(joining(", "));
    for (String key : columns) {
      String query =
          "SELECT " + key + ", count(gaps), " + sketches + " FROM " + table + " GROUP BY 1";
      assertThat(TestEngine.with(() -> sorted(query), MAX_MEMORY, "2m"))
          .as(key)
          .isEqualTo(TestEngine.with(() -> sorted(query), ENABLED, "false"));
    }
  }

  @Test
  void whatItDoesNotServeGoesToSpark() {
    String query = "EXPLAIN SELECT rb_build(id), %s FROM range(9)";
    assertThat(row(String.format(query, "collect_set(id)"))).doesNotContain("SketchAggregate");
    assertThat(TestEngine.with(() -> row(String.format(query, "1")), ENABLED, "false"))
        .doesNotContain("SketchAggregate");
  }

  /** Adaptive execution takes the rows of the partial side for a bound on the result's. */
  @ParameterizedTest
  @ValueSource(strings = {"rb_count(rb_build(u))", "count(DISTINCT u)"})
  void anAggregationOfNothingIsOneRowToThePlanAboveIt(String count) {
    rows(
        "CREATE TABLE IF NOT EXISTS ten USING parquet PARTITIONED BY (p) AS SELECT id AS u, 1 AS p"
            + " FROM range(10)");
    for (String nothing : new String[] {"u < 0", "p = 2"}) {
      String from =
          " FROM (SELECT " + count + " n FROM ten WHERE " + nothing + ") CROSS JOIN range(5)";
      assertThat(rows("SELECT n, id" + from + " ORDER BY id DESC LIMIT 2"))
          .containsExactly("0 4", "0 3");
      assertThat(rows("SELECT DISTINCT n" + from)).containsExactly("0");
    }
  }

  @Test
  void aggregationsThatDifferAreNotTakenForOneAnother() {
    String side =
        "SELECT id % 2 AS k, rb_count(rb_build(%s)) + hll_estimate(hll_build(id, %s)) AS n FROM"
            + " range(40) GROUP BY 1";
    String union =
        Stream.of("id,9", "id % 4,9", "id,9", "id,8")
            .map(a ->
                side.replaceFirst("%s", a.split(",", -1)[0]).replace("%s", a.split(",", -1)[1]))
            .collect(joining(" UNION ALL "));
    assertThat(sorted(union)).isEqualTo(TestEngine.with(() -> sorted(union), ENABLED, "false"));
  }

  @Test
  void itReportsRowsMemoryFlushesAndSpills() {
    Dataset<Row> groups =
        spark.sql("SELECT rb_count(rb_build(id)) FROM range(0, 60000, 1, 2) GROUP BY id % 20000");
    assertThat(TestEngine.with(groups::collectAsList, MAX_MEMORY, "100k"))
        .hasSize(20_000)
        .containsOnly(RowFactory.create(3L));
    List<Map<String, SQLMetric>> sides = new ArrayList<>();
    collectMetrics(groups.queryExecution().executedPlan(), sides);
    assertThat(sides).hasSize(2);
    assertThat(sides.get(0).get("numOutputRows").value()).isEqualTo(20_000);
    assertThat(sides.get(0).get("spillSize").value()).isPositive();
    assertThat(sides.get(1).get("numFlushes").value()).isPositive();
    assertThat(sides.get(1).get("peakMemory").value()).isPositive();
    assertThat(spillFiles()).isEmpty();
  }

  @Test
  void theDistinctOperatorSpillsAndShowsItsMetricsToo() throws TimeoutException {
    Dataset<Row> count = spark.sql("SELECT count(DISTINCT 'v' || id) FROM range(0, 90000, 1, 9)");
    assertThat(TestEngine.with(() -> count.collectAsList().get(0).getLong(0), MAX_MEMORY, "200k"))
        .isEqualTo(90_000);
    List<Map<String, SQLMetric>> sides = new ArrayList<>();
    collectMetrics(count.queryExecution().executedPlan(), sides);
    assertThat(sides).hasSize(3);
    assertThat(sides.get(1).get("spillSize").value()).isPositive();
    assertThat(sides.get(2).get("numFlushes").value()).isPositive();
    assertThat(sides.get(2).get("peakMemory").value()).isPositive();
    // The store from which the UI's SQL tab is drawn.
    spark.sparkContext().listenerBus().waitUntilEmpty();
    SQLAppStatusStore shown = spark.sharedState().statusStore();
    assertThat(Scala.map(shown.executionMetrics(shown.executionsList().last().executionId())))
        .containsKeys(sides.get(1).get("spillSize").id(), sides.get(2).get("numFlushes").id());
    assertThat(spillFiles()).isEmpty();
  }

  private static void collectMetrics(SparkPlan plan, List<Map<String, SQLMetric>> found) {
    if (plan instanceof AdaptiveSparkPlanExec adaptiveSparkPlanExec) {
      collectMetrics(adaptiveSparkPlanExec.executedPlan(), found);
    } else if (plan instanceof QueryStageExec queryStageExec) {
      collectMetrics(queryStageExec.plan(), found);
    } else if (plan instanceof AggregateExec) {
      found.add(Scala.map(plan.metrics()));
    }
    Scala.<SparkPlan>list(plan.children()).forEach(child -> collectMetrics(child, found));
  }

  private static List<File> spillFiles() {
    return Scala.<File>list(SparkEnv.get().blockManager().diskBlockManager().getAllFiles()).stream()
        .filter(file -> file.getName().startsWith("temp_local"))
        .collect(toList());
  }

  @Test
  void aRetriedTaskChangesNothing() {
    spark
        .range(0, 40_000, 1, 2)
        .map(
            (MapFunction<Long, Long>)
                id -> {
                  if (id % 20_000 == 15_000 && TaskContext.get().attemptNumber() == 0) {
                    throw new IllegalStateException("the first attempt fails");
                  }
                  return id;
                },
            Encoders.LONG())
        .toDF("id")
        .createOrReplaceTempView("flaky");
    String query = "SELECT id % 5000, rb_at_least(rb_of(array(id % 3)), 3), count(*) FROM ";
    assertThat(TestEngine.with(() -> sorted(query + "flaky GROUP BY 1"), MAX_MEMORY, "500k"))
        .isEqualTo(sorted(query + "range(40000) GROUP BY 1"));
  }

  @Test
  @Timeout(120)
  void aCancelledTaskLeavesNoMemoryOrSpillFile() throws Exception {
    SparkSession session = spark.newSession();
    session.conf().set(MAX_MEMORY, "2m");
    CompletableFuture<Long> endless =
        CompletableFuture.supplyAsync(() ->
            session
                    .sql(
                        "SELECT max(bm) FROM (SELECT rb_build(id) bm FROM range(0, 2000000000,"
                            + " 1, 1) GROUP BY id)")
                    .collectAsList()
                    .size()
                + 0L);
    while (spillFiles().isEmpty() && !endless.isDone()) {
      Thread.sleep(20);
    }
    spark.sparkContext().cancelAllJobs();
    assertThatThrownBy(endless::get).hasMessageContaining("cancelled");
    while (!spillFiles().isEmpty() || SparkEnv.get().memoryManager().executionMemoryUsed() > 0) {
      Thread.sleep(20);
    }
  }
}
