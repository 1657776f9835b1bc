package io.sketchcube.spark.cube.refresh;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.dense_rank;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.pmod;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.functions.xxhash64;

import io.sketchcube.spark.cube.measure.DistinctMeasure;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Shims;
import io.sketchcube.spark.interop.Trees;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.expressions.Window;

/** Numbers a measure's keys within each segment, for a measure that has no dictionary. */
final class LocalIds {
  /** A segment's keys are numbered in this many interleaved parts, each by one task. */
  private static final int PARTS = 16;

  private LocalIds() {}

  /** Appends two columns: a row's id, and a space that no other segment, measure or build has. */
  static LogicalPlan append(
      SparkSession spark,
      LogicalPlan rows,
      DistinctMeasure measure,
      Expression segmentId,
      String work) {
    String key = "sketch_key_" + measure.name;
    String segment = "sketch_segment_" + measure.name;
    List<NamedExpression> columns = Scala.list(rows.output());
    columns.add(Trees.alias(DistinctMeasure.key(measure.call), key));
    columns.add(Trees.alias(segmentId, segment));
    Column part = pmod(xxhash64(col(key)), lit(PARTS));
    Column rank = dense_rank().over(Window.partitionBy(col(segment), part).orderBy(col(key)));
    return Shims.frame(spark, Trees.select(columns, rows))
        .withColumn(
            "sketch_id_" + measure.name,
            when(col(key).isNotNull(), rank.minus(1L).multiply(PARTS).plus(part)))
        .withColumn(
            "sketch_space_" + measure.name,
            xxhash64(lit(work), lit(key), col(segment)).bitwiseOR(1))
        .queryExecution()
        .analyzed();
  }
}
