package io.sketchcube.benchmarks;

import static io.sketchcube.spark.SketchFunctions.hll_build;
import static io.sketchcube.spark.SketchFunctions.rb_build;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.max;

import io.sketchcube.benchmarks.Ranking.Cells;
import io.sketchcube.spark.SketchAggregators;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoder;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Aggregator;
import org.jspecify.annotations.Nullable;

/** The functions on each kind of cell and id. The engine tests check their results. */
final class Survey {
  private enum Ids {
    DENSE("user_id"),
    SPARSE("user_id * 397"),
    SCATTERED("xxhash64(user_id)");

    private final String sql;

    Ids(String sql) {
      this.sql = sql;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private final Bench bench;
  private final Ranking ranking;

  Survey(Bench bench) {
    this.bench = bench;
    ranking = new Ranking(bench);
  }

  void run() {
    for (Cells cells : Cells.values()) {
      for (Ids ids : Ids.values()) {
        for (Call call : Call.all()) {
          if (ids == Ids.DENSE || call.dependsOnIds()) {
            time(call, cells, ids);
          }
        }
      }
      builds(cells);
      typedAggregators(cells);
    }
    statements();
    ranking.print();
  }

  private void time(Call call, Cells cells, Ids ids) {
    String by = call.isAggregate() ? " GROUP BY k" : "";
    Function<String, Bench.Timing> run =
        value -> drain(bench.spark.sql("SELECT " + value + " FROM " + cells(cells, ids) + by));
    ranking.time(
        "`%s`, %s, %s".formatted(call.sql(), cells, ids),
        () -> run.apply(call.sql()),
        () -> run.apply(call.floor()),
        null);
  }

  private String cells(Cells cells, Ids ids) {
    return ranking.table("cells_" + cells + "_" + ids, Call.cells(cells.key, ids.sql));
  }

  /** Those that read no rows, beside their like for tables. Other sections time the rest. */
  private void statements() {
    String query = " AS SELECT day, count(DISTINCT user_id) AS n FROM visits GROUP BY day";
    statement("CREATE OR REPLACE SKETCH CUBE uv" + query, "CREATE OR REPLACE VIEW v" + query);
    statement("SHOW SKETCH CUBES", "SHOW TABLES");
    statement("DESCRIBE SKETCH CUBE uv", "DESCRIBE EXTENDED visits");
    statement("EXPLAIN SKETCH CUBE" + query.substring(3), "EXPLAIN" + query.substring(3));
    statement("SHOW SKETCH QUERIES", "SHOW TABLES");
    statement(
        "CREATE SKETCH DICTIONARY d; DROP SKETCH DICTIONARY d",
        "CREATE TABLE t (id INT) USING parquet; DROP TABLE t");
    statement("SHOW SKETCH DICTIONARIES", "SHOW TABLES");
  }

  private void statement(String ours, String floor) {
    Function<String, Bench.Timing> run =
        script ->
            bench.once(() -> {
              Stream.of(script.split("; ", -1))
                  .forEach(each -> bench.spark.sql(each).collectAsList());
              return List.of();
            });
    String label = "Statement `" + ours.replaceAll(" (AS )?SELECT.*", "") + "`";
    ranking.time(label, () -> run.apply(ours), () -> run.apply(floor), null);
  }

  /** With a group for each item or country. */
  private void builds(Cells cells) {
    Column user = col("user_id");
    for (Ids ids : Ids.values()) {
      ranking.time(
          "DataFrame `rb_build`, %s, %s".formatted(cells, ids),
          () -> frame(cells, ids, rb_build(user)),
          () -> frame(cells, ids, max(user)),
          null);
    }
    ranking.time(
        "DataFrame `hll_build`, %s, dense".formatted(cells),
        () -> frame(cells, Ids.DENSE, hll_build(user)),
        () -> frame(cells, Ids.DENSE, max(user)),
        null);
  }

  private void typedAggregators(Cells cells) {
    MapFunction<Row, @Nullable Long> id = row -> row.getLong(1);
    MapFunction<Row, @Nullable String> text = row -> row.getString(1);
    MapFunction<Row, byte @Nullable []> bytes = row -> row.getAs(1);
    Supplier<String> ids = () -> "SELECT " + cells.key + ", user_id FROM visits";
    Supplier<String> texts = () -> "SELECT " + cells.key + ", string(user_id) FROM visits";
    Supplier<String> bitmaps = () -> "SELECT k, bm FROM " + cells(cells, Ids.DENSE);
    Supplier<String> hlls = () -> "SELECT k, sk FROM " + cells(cells, Ids.DENSE);
    typed("bitmapOfIds", cells, ids, SketchAggregators.bitmapOfIds(id));
    typed("hllOfLongs", cells, ids, SketchAggregators.hllOfLongs(id, 14));
    typed("hllOfStrings", cells, texts, SketchAggregators.hllOfStrings(text, 14));
    typed("bitmapUnion", cells, bitmaps, SketchAggregators.bitmapUnion(bytes));
    typed("hllUnion", cells, hlls, SketchAggregators.hllUnion(bytes));
  }

  private void typed(String name, Cells cells, Supplier<String> rows, Aggregator<Row, ?, ?> ours) {
    Function<Aggregator<Row, ?, ?>, Bench.Timing> run =
        aggregator ->
            drain(
                bench
                    .spark
                    .sql(rows.get())
                    .groupByKey((MapFunction<Row, Integer>) row -> row.getInt(0), Encoders.INT())
                    .agg(aggregator.toColumn()));
    ranking.time(
        "Typed `%s`, %s, dense".formatted(name, cells),
        () -> run.apply(ours),
        () -> run.apply(new Largest()),
        null);
  }

  private Bench.Timing frame(Cells cells, Ids ids, Column aggregate) {
    Dataset<Row> visits = bench.spark.table("visits").withColumn("user_id", expr(ids.sql));
    return drain(visits.groupBy(cells.key).agg(aggregate));
  }

  private Bench.Timing drain(Dataset<?> rows) {
    return bench.once(() -> {
      rows.write().format("noop").mode("append").save();
      return List.of();
    });
  }

  /** The floor of the typed aggregators. */
  private static final class Largest extends Aggregator<Row, Long, Long> {
    private static final long serialVersionUID = 1;

    @Override
    public Long zero() {
      return Long.MIN_VALUE;
    }

    @Override
    public Long reduce(Long most, Row row) {
      return Math.max(most, row.get(1).hashCode());
    }

    @Override
    public Long merge(Long one, Long other) {
      return Math.max(one, other);
    }

    @Override
    public Long finish(Long most) {
      return most;
    }

    @Override
    public Encoder<Long> bufferEncoder() {
      return Encoders.LONG();
    }

    @Override
    public Encoder<Long> outputEncoder() {
      return Encoders.LONG();
    }
  }
}
