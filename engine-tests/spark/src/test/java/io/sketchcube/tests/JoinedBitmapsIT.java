package io.sketchcube.tests;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Bitmaps that go through joins with a tag give what Spark's arrays of the same ids do. */
class JoinedBitmapsIT {
  private static final String PROBES =
      "(SELECT id % 7 AS k, id * 1009 AS id FROM range(0, 60, 1, 2)) p";

  /** Large ones of one length that differ in one id, a small one, and a NULL. */
  @BeforeAll
  static void createSets() {
    Sql.rows(
        """
        CREATE TABLE IF NOT EXISTS joined_sets USING parquet AS
        SELECT k, ids, IF(k = 5, NULL, rb_of(ids)) AS bm FROM (
          SELECT id AS k, filter(sequence(0L, 1009L * IF(id = 4, 9, 2500), 1009), x -> x != 1009 * (id + 7) AND id != 5) AS ids
          FROM range(0, 6, 1, 2))\
        """);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT /*+ BROADCAST(s) */ id, CONTAINS FROM PROBES JOIN joined_sets s USING (k)",
        "SELECT /*+ BROADCAST(p) */ k, count_if(CONTAINS) FROM PROBES JOIN joined_sets s USING (k)"
            + " GROUP BY k",
        "SELECT /*+ MERGE(s) */ id, CONTAINS, COUNT FROM PROBES FULL JOIN joined_sets s USING (k)",
        "SELECT id, s.k, COUNT FROM PROBES CROSS JOIN joined_sets s WHERE CONTAINS",
        "SELECT id FROM PROBES LEFT ANTI JOIN joined_sets s ON p.k = s.k AND CONTAINS",
        "SELECT s.k, t.k, SHARED, count_if(CONTAINS) FROM PROBES JOIN joined_sets s USING (k) CROSS"
            + " JOIN joined_sets t GROUP BY 1, 2, 3"
      })
  void aJoinGivesWhatArraysDo(String query) {
    assertThat(Sql.row("EXPLAIN " + ours(query))).contains("tagged(");
    assertSameRows(query);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id, CONTAINS FROM PROBES JOIN joined_sets s USING (k) GROUP BY id, s.bm, s.ids",
        "SELECT id, CONTAINS FROM PROBES JOIN joined_sets s USING (k) WHERE CONTAINS OR EXISTS"
            + " (SELECT 1 FROM joined_sets t WHERE t.bm = s.bm AND t.k = 0)"
      })
  void aBitmapStaysForItsOtherUses(String query) {
    assertSameRows(query);
  }

  @Test
  void theBitmapsThemselvesComeOutWhole() {
    String query = "SELECT id, s.bm FROM PROBES JOIN joined_sets s ON CONTAINS AND id < 9000";
    assertThat(
            TestEngine.with(() -> Sql.rows(ours(query)), "spark.sql.codegen.wholeStage", "false"))
        .containsExactlyInAnyOrderElementsOf(assertSameRows(query));
  }

  @Test
  void aConstantBitmapExplodesForEachRow() {
    assertThat(
            Sql.row(
                "SELECT count(*), sum(x) FROM range(0, 3, 1, 1) LATERAL VIEW"
                    + " rb_explode(rb_of(array(1, 9))) e AS x"))
        .isEqualTo("6 30");
  }

  private static List<String> assertSameRows(String query) {
    List<String> expected =
        Sql.rows(
            query
                .replace("PROBES", PROBES)
                .replace("CONTAINS", "array_contains(coalesce(s.ids, array()), id)")
                .replace("COUNT", "size(coalesce(s.ids, array()))")
                .replace("SHARED", "size(array_intersect(s.ids, t.ids))"));
    assertThat(Sql.rows(ours(query))).isNotEmpty().containsExactlyInAnyOrderElementsOf(expected);
    return expected;
  }

  private static String ours(String query) {
    return query
        .replace("PROBES", PROBES)
        .replace("CONTAINS", "rb_contains(s.bm, id)")
        .replace("COUNT", "rb_count(s.bm)")
        .replace("SHARED", "rb_count(rb_and(s.bm, t.bm))");
  }
}
