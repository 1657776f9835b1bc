package io.sketchcube.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.sketchcube.spark.interop.Scala;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Observation;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.datasources.v2.jdbc.JDBCTableCatalog;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** 120 bitmaps of 4 MB in a 1 GB heap, with default settings. */
@Tag("slow")
class LargeCellsIT {
  /** Scattered ids, which no codec compresses. */
  private static final String ID = "xxhash64(n)";

  private static final String SCATTERED =
      cells("SELECT rb_build(xxhash64(id)) FROM range(500000)", "id");

  /** Every other id. These compress so well that a row group or stripe has all of them. */
  private static final String REGULAR =
      cells("SELECT rb_build(2 * id) FROM range(16000000)", "2 * id + 1");

  private static final String[] LAKE = {
    "120 true 16000120",
    "120 true 500120",
    "240 true 500120",
    "120 true 500120",
    "120 true 500240",
    "120 true 500120",
    "[]",
    "{}"
  };

  @Test
  void areBuiltStoredAndRolledUp() throws Exception {
    assertThat(run("files", "parquet"))
        .containsExactly(
            "120 true 500119",
            "120 true 500119",
            "true 500118",
            "120 true 16000120",
            "120 true 16000120",
            "{}");
  }

  @Test
  void inDelta() throws Exception {
    assertThat(run("lake", "delta")).containsExactly(LAKE);
  }

  @Test
  @Tag("iceberg")
  void inIceberg() throws Exception {
    assertThat(run("lake", "iceberg")).containsExactly(LAKE);
  }

  @Test
  void inACubeOfDelta() throws Exception {
    assertThat(run("cube", "delta")).containsExactly("true 500118", "{}");
  }

  @Test
  @Tag("iceberg")
  void inACubeOfIceberg() throws Exception {
    assertThat(run("cube", "iceberg")).containsExactly("true 500118", "{}");
  }

  @Test
  void deltasPropertiesAndOtherWritesStay() {
    assertOnlySketchesAreFitted("delta", "parquet.block.size", "parquet.page.size.row.check.min");
  }

  @Test
  @Tag("iceberg")
  void icebergsPropertiesAndOtherWritesStay() {
    assertOnlySketchesAreFitted(
        "iceberg",
        "write.parquet.row-group-size-bytes",
        "write.parquet.row-group-check-min-record-count");
  }

  private static void assertOnlySketchesAreFitted(String format, String size, String least) {
    String tiny = "'" + size + "' = '100'";
    String sketch = "rb_of(array(id))";
    assertThat(groupRows(format, tiny, sketch)).isLessThan(100);
    assertThat(groupRows(format, tiny, "binary(string(id))")).isEqualTo(100);
    assertThat(groupRows(format, tiny + ", '" + least + "' = '300'", sketch)).isEqualTo(300);
  }

  private static long groupRows(String format, String properties, String column) {
    String table = table(format, "fitted");
    Sql.rows(
        "CREATE OR REPLACE TABLE %s USING %s TBLPROPERTIES (%s) AS SELECT %s AS bm"
                .formatted(table, format, properties, column)
            + " FROM range(0, 1000, 1, 1)");
    String file = Sql.row("SELECT input_file_name() FROM " + table + " LIMIT 1");
    return SketchFilesIT.rowGroups(file).get(0).getRowCount();
  }

  @Test
  void aWriteToDeltaKeepsWhatOnlyItsSessionHas() throws Exception {
    Sql.rows("CREATE TABLE kept (name STRING, bm BINARY) USING delta");
    String insert = "INSERT INTO spark_catalog.default.kept SELECT %s, rb_build(id) FROM range(3)";
    String txn = "spark.databricks.delta.write.txn";
    Supplier<String> versionAfterWrite =
        () -> {
          Sql.rows(insert.formatted("'a'"));
          return Scala.map(TestEngine.session().conf().getAll())
              .getOrDefault(txn + "Version", "cleared");
        };
    String[] once = {
      txn + "AppId", "app", txn + "Version", "1", txn + "Version.autoReset.enabled", "true"
    };
    assertThat(TestEngine.with(versionAfterWrite, once)).isEqualTo("cleared");
    Sql.rows(insert.formatted("'b'"));
    assertThat(Sql.row("SET spark.databricks.delta.lastCommitVersionInSession")).endsWith("2");

    Observation seen = new Observation("seen");
    Dataset<Row> rows =
        TestEngine.session().sql("SELECT 'c' AS name, rb_build(id) AS bm FROM range(3)");
    rows.observe(seen, functions.expr("count(*) AS n")).writeTo("kept").append();
    assertThat(seen.getAsJava()).containsEntry("n", 1L);

    Sql.rows("SET spark.sql.catalog.other=" + JDBCTableCatalog.class.getName());
    Sql.rows("SET spark.sql.catalog.other.url=jdbc:derby:memory:other");
    try {
      Sql.rows("SET CATALOG other;" + insert.formatted("current_catalog()"));
    } finally {
      Sql.rows("SET CATALOG spark_catalog");
    }
    assertThat(Sql.rows("SELECT name FROM kept")).containsExactlyInAnyOrder("a", "b", "c", "other");
  }

  private static List<String> run(String part, String format) throws Exception {
    // The optimizing compiler pays over so many rows.
    Map<String, String> compiler = Map.of("_JAVA_OPTIONS", "-XX:TieredStopAtLevel=4");
    return new ChildJvm("1g", compiler, LargeCellsIT.class, part, format).output(10);
  }

  public static void main(String[] arguments) throws Exception {
    String format = arguments[1];
    Sql.rows("CREATE TABLE first (id INT) USING parquet");
    // By now Delta has made its own settings.
    Map<String, String> settings = Scala.map(TestEngine.session().conf().getAll());
    switch (arguments[0]) {
      case "files" -> files();
      case "cube" -> cube(source(format));
      default -> lake(format);
    }
    Map<String, String> changed = Scala.map(TestEngine.session().conf().getAll());
    changed.entrySet().removeAll(settings.entrySet());
    changed.remove("spark.databricks.delta.lastCommitVersionInSession");
    System.out.println(changed);
    System.exit(0);
  }

  private static void files() {
    String source = source("parquet");
    store("built", "parquet", "SELECT cell, rb_build(" + ID + ") AS bm FROM source GROUP BY 1");
    store("copied", "orc", "SELECT cell, rb_union(bm) AS bm FROM built GROUP BY 1");
    cube(source);
    store("regular_parquet", "parquet", REGULAR);
    store("regular_orc", "orc", REGULAR);
  }

  private static void lake(String format) throws Exception {
    String table = table(format, "cells");
    store(table, format, REGULAR);
    String properties = "SHOW TBLPROPERTIES " + table;
    Sql.rows("INSERT OVERWRITE " + table + " " + SCATTERED);
    rollUp(table);
    Sql.rows("INSERT INTO " + table + " " + SCATTERED);
    rollUp(table);
    Dataset<Row> merged =
        TestEngine.session().sql("SELECT cell, rb_union(bm) AS bm FROM " + table + " GROUP BY 1");
    if (format.equals("delta")) {
      String folder = TestEngine.scratch().resolve("merged").toString();
      merged.write().format(format).save(folder);
      table = "delta.`" + folder + "`";
    } else {
      merged.writeTo(table).overwritePartitions();
    }
    rollUp(table);
    Sql.rows(
        "MERGE INTO "
            + table
            + " t USING (SELECT id, rb_of(array(id + 1000)) AS bm FROM range(120)) s ON cell = id"
            + " WHEN MATCHED THEN UPDATE SET bm = rb_or(t.bm, s.bm)");
    rollUp(table);
    String partition = format.equals("delta") ? "cell" : "truncate(1, cell)";
    store(table(format, "parts"), format + " PARTITIONED BY (" + partition + ")", SCATTERED);
    System.out.println(
        Sql.rows(properties).stream().filter(row -> row.matches(".*(size|check).*")).toList());
  }

  /** Rows go to all groups in turn. */
  private static String source(String format) {
    String source = table(format, "source");
    Sql.rows(
        "CREATE TABLE %s USING %s AS".formatted(source, format)
            + " SELECT int(id % 120) AS cell, int(id DIV 120 + id % 120) AS n"
            + " FROM range(0, 60000000, 1, 2)");
    return source;
  }

  private static void cube(String source) {
    Sql.rows(
        "CREATE SKETCH CUBE cells AS SELECT cell, count(DISTINCT %s) AS users FROM %s"
                .formatted(ID, source)
            + " GROUP BY ROLLUP(cell)");
    Sql.rows("REFRESH SKETCH CUBE cells");
    String query = "SELECT count(DISTINCT " + ID + ") FROM " + source + " WHERE cell > 0";
    System.out.println(Sql.row("EXPLAIN " + query).contains("rb_union") + " " + Sql.row(query));
  }

  /** Each has the ids of a query, and one of its own. */
  private static String cells(String shared, String own) {
    return "SELECT int(id) AS cell, rb_or((%s), rb_of(array(%s))) AS bm FROM range(0, 120, 1, 2)"
        .formatted(shared, own);
  }

  private static String table(String format, String name) {
    return format.equals("iceberg") ? "ice.db." + name : name;
  }

  private static void store(String table, String format, String query) {
    Sql.rows("CREATE TABLE " + table + " USING " + format + " AS " + query);
    rollUp(table);
  }

  private static void rollUp(String table) {
    System.out.println(
        Sql.row(
            "SELECT count(*), min(length(bm)) >= 4000000, rb_count(rb_union(bm)) FROM " + table));
  }
}
