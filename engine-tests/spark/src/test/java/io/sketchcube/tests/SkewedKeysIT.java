package io.sketchcube.tests;

import static io.sketchcube.tests.Sql.assertFails;
import static io.sketchcube.tests.Sql.row;
import static io.sketchcube.tests.Sql.rows;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Dictionaries that are too large to broadcast, and facts of which most have one key. */
class SkewedKeysIT {
  private static final int FACTS = 200_000;

  @BeforeAll
  static void createDictionaries() {
    for (String name : new String[] {"skewed", "skewed_too"}) {
      rows("CREATE SKETCH DICTIONARY " + name);
      rows("EXTEND SKETCH DICTIONARY " + name + " AS SELECT 'k' || id FROM range(10000)");
    }
    rows("CREATE SKETCH DICTIONARY skewed_empty");
  }

  private static String facts(String usual) {
    return "(SELECT id, IF(id % 5 = 0, 'k' || id DIV 20, "
        + usual
        + ") AS k FROM range(0, "
        + FACTS
        + ", 1, 10))";
  }

  private static <T> T shuffling(boolean adaptive, Supplier<T> action) {
    return TestEngine.with(
        action,
        "spark.sql.autoBroadcastJoinThreshold",
        "-1",
        "spark.sql.adaptive.enabled",
        "" + adaptive,
        "spark.sql.shuffle.partitions",
        "16",
        "spark.sql.adaptive.advisoryPartitionSizeInBytes",
        "1m");
  }

  /** The most shuffled rows that one task reads. */
  private static long largestTask(Runnable work) throws TimeoutException {
    AtomicLong largest = new AtomicLong();
    SparkListener listener =
        new SparkListener() {
          @Override
          public void onTaskEnd(SparkListenerTaskEnd task) {
            largest.accumulateAndGet(
                task.taskMetrics().shuffleReadMetrics().recordsRead(), Math::max);
          }
        };
    SparkContext context = TestEngine.session().sparkContext();
    context.listenerBus().waitUntilEmpty();
    context.addSparkListener(listener);
    try {
      work.run();
      context.listenerBus().waitUntilEmpty();
    } finally {
      context.removeSparkListener(listener);
    }
    return largest.get();
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '"',
      value = {"'k7',true", "'k7',false", "NULL,true", "NULL,false"})
  void noTaskGetsMostOfTheRows(String usual, boolean adaptive) throws TimeoutException {
    String digest = "SELECT count(*), count(n), bit_xor(xxhash64(id, n)) FROM ";
    String joined = " FROM " + facts(usual) + " LEFT JOIN skewed ON k = dict_key)";
    String expected = row(digest + "(SELECT id, dict_id AS n" + joined);
    for (String id :
        new String[] {
          "dict_encode('skewed', k)",
          "dict_encode('skewed', dict_decode('skewed_too', dict_encode('skewed_too', k)))"
        }) {
      String query = digest + "(SELECT id, " + id + " AS n FROM " + facts(usual) + ")";
      assertThat(
              largestTask(
                  () -> assertThat(shuffling(adaptive, () -> row(query))).isEqualTo(expected)))
          .isBetween(1L, FACTS / 5L);
    }
    String extend = "EXTEND SKETCH DICTIONARY skewed AS SELECT k FROM " + facts(usual);
    assertThat(largestTask(() -> shuffling(adaptive, () -> row(extend)))).isBetween(1L, FACTS / 5L);
  }

  /** The other keys' bytes, which come from few input tasks, must not decide where the cuts are. */
  @Test
  void aHotKeyIsCutByItsRows() throws TimeoutException {
    String query =
        "SELECT count(try_dict_encode('skewed', IF(id < 20000, sha2(CAST(id AS STRING), 512),"
            + " 'k7'))) FROM range(0, 200000, 1, 10)";
    assertThat(largestTask(() -> assertThat(shuffling(true, () -> row(query))).isEqualTo("180000")))
        .isBetween(1L, FACTS / 5L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSplitKeyIsStillOneGroupAndOneMatch(boolean adaptive) {
    for (String query :
        new String[] {
          "SELECT k, @, count(*) FROM # GROUP BY k, @ ORDER BY 3 DESC, 1 LIMIT 3",
          "SELECT count(*), sum(@) FROM # WHERE @ IS NOT NULL AND @ + id > (SELECT max(id) FROM"
              + " range(9000))",
          "SELECT max(n) FROM (SELECT count(*) OVER (PARTITION BY @) AS n FROM #)",
          "SELECT count(@) FROM # WHERE id < 0"
        }) {
      String ours = query.replace("@", "try_dict_encode('skewed', k)").replace("#", facts("'k7'"));
      String joined =
          query
              .replace("@", "dict_id")
              .replace("#", facts("'k7'") + " LEFT JOIN skewed ON k = dict_key");
      assertThat(shuffling(adaptive, () -> rows(ours))).as(query).isEqualTo(rows(joined));
    }
  }

  @Test
  void missesAndFailuresKeepTheirMessages() {
    shuffling(
        true,
        () -> {
          assertFails(
              "SELECT max(dict_encode('skewed', k)) FROM " + facts("'new'"), "no key 'new'");
          assertFails(
              "SELECT max(dict_encode('skewed', k)) FROM " + facts("raise_error('no ' || 'luck')"),
              "no luck");
          return assertThat(
                  row(
                      "SELECT count(*), count(try_dict_encode('skewed_empty', k)) FROM "
                          + facts("'k7'")))
              .isEqualTo(FACTS + " 0");
        });
  }
}
