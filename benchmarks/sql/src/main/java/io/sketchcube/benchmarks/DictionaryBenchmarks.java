package io.sketchcube.benchmarks;

import static java.util.Objects.requireNonNull;

import io.sketchcube.spark.dictionary.SketchDictionary;
import java.util.Locale;
import org.apache.spark.sql.Row;

/** Building, extending and encoding with dictionaries of UUIDs. */
final class DictionaryBenchmarks {
  private DictionaryBenchmarks() {}

  private static double build(Bench bench, String name, long keys) {
    bench.store(
        name + "_keys", "SELECT " + Bench.uuid("id") + " AS k FROM range(0, " + keys + ", 1, 4)");
    bench.spark.sql("CREATE SKETCH DICTIONARY " + name);
    return bench.expect(
        String.format(Locale.ROOT, "First build of %,d keys", keys),
        "EXTEND SKETCH DICTIONARY " + name + " AS SELECT k FROM " + name + "_keys",
        "" + keys);
  }

  static void run(Bench bench) {
    build(bench, "warm_up", bench.rows / 100);
    double tenth = build(bench, "tenth", bench.rows / 10);
    double first = build(bench, "whole", bench.rows);

    bench.store("recipe", "SELECT '' AS dict_key, 0L AS dict_id WHERE false");
    double recipe =
        bench.expect(
            "The usual recipe: anti-join, then `row_number()`",
            "INSERT INTO recipe SELECT k, row_number() OVER (ORDER BY k) - 1 + (SELECT count(*)"
                + " FROM recipe) FROM (SELECT DISTINCT k FROM whole_keys) LEFT ANTI JOIN recipe ON"
                + " k = dict_key",
            "");
    Bench.check(bench.spark.table("recipe").count() == bench.rows, "the recipe lost keys");

    extend(bench, "tenth", bench.rows / 10);
    double extension = extend(bench, "whole", bench.rows);
    System.out.printf(
        Locale.ROOT,
        "- Extension / first build: %.2f. Recipe / first build: %.2f. Ten times the keys: %.1f"
            + " times as long%n",
        extension / first,
        recipe / first,
        first / tenth);

    // As 16 cores would read them. With two tasks to begin with, there is no imbalance to see.
    bench.spark.conf().set("spark.sql.files.minPartitionNum", "16");
    skewed(bench, "nulls", "NULL", 0);
    skewed(bench, "hot", "'hot'", 1);
  }

  private static double extend(Bench bench, String name, long keys) {
    bench.store(
        name + "_today",
        "SELECT k FROM %s_keys WHERE pmod(xxhash64(k, 1), 25) = 0 UNION ALL SELECT %s FROM range(%d)"
            .formatted(name, Bench.uuid("-1 - id"), keys / 100));
    return bench.expect(
        String.format(Locale.ROOT, "Adding 1%% new keys to %,d, among 4%% known ones", keys),
        "EXTEND SKETCH DICTIONARY " + name + " AS SELECT k FROM " + name + "_today",
        "" + keys / 100);
  }

  private static void skewed(Bench bench, String facts, String usual, long newKeys) {
    bench.store(
        facts,
        "SELECT IF(pmod(xxhash64(k, 2), 5) = 0, k, %s) AS k FROM (SELECT /*+ REPARTITION(16, k) */ k FROM whole_keys)"
            .formatted(usual));
    Row counts = bench.spark.sql("SELECT count_if(k <> 'hot'), count(k) FROM " + facts).head();
    String distinct = (counts.getLong(0) + newKeys) + " " + counts.getLong(1) + " " + bench.rows;
    System.out.printf("%nFacts that are 80%% %s:%n", usual);
    balance(
        bench,
        "`EXTEND`",
        "EXTEND SKETCH DICTIONARY whole AS SELECT k FROM " + facts,
        "" + newKeys);
    String count = "SELECT rb_count(rb_build(%s)), count(%<s), count(*) FROM " + facts;
    balance(bench, "`dict_encode`", count.formatted("dict_encode('whole', k)"), distinct);
    balance(
        bench,
        "A plain `LEFT JOIN`",
        count.formatted("dict_id") + " LEFT JOIN whole ON k = dict_key",
        distinct);
  }

  private static void balance(Bench bench, String label, String statement, String expected) {
    bench.expect(label, statement, expected);
    System.out.printf(
        Locale.ROOT, "  - its largest task reads %.1f million rows%n", bench.largestTask() / 1e6);
  }

  static void manyUuids(Bench bench) {
    long keys = 5 * bench.rows;
    bench.spark.conf().set("spark.sql.shuffle.partitions", "64");
    build(bench, "many", keys);
    System.out.printf(
        Locale.ROOT,
        "- The dictionary takes %,d MB%n",
        SketchDictionary.open(bench.spark, "many").bytes() / 1_000_000);
    report(
        bench,
        "`hll_build`",
        "SELECT hll_estimate(s), length(s) FROM (SELECT hll_build(k) s FROM many_keys)",
        keys,
        0.025);
    report(
        bench,
        "`rb_build(dict_encode())`",
        "SELECT rb_count(s), length(s) FROM (SELECT rb_build(dict_encode('many', k)) s FROM"
            + " many_keys)",
        keys,
        0);
    bench.expect("`COUNT(DISTINCT)`", "SELECT count(DISTINCT k) FROM many_keys", "" + keys);
  }

  private static void report(
      Bench bench, String label, String query, long truth, double tolerance) {
    Bench.Timing timing = bench.once(query);
    Row answer = requireNonNull(timing.answer());
    Bench.check(
        Math.abs(answer.getLong(0) - truth) <= tolerance * truth, label + " gave " + answer);
    System.out.printf(
        Locale.ROOT,
        "- %s: %,d in %,d bytes, %.2f s%n",
        label,
        answer.getLong(0),
        answer.getInt(1),
        timing.seconds());
  }
}
