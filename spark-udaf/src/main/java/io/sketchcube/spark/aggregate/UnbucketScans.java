package io.sketchcube.spark.aggregate;

import io.sketchcube.spark.interop.Scala;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.DisableUnnecessaryBucketedScan;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike;

/**
 * Reads a bucketed table by splits, and not one task for each bucket, where our operator's output
 * is shuffled anyway. Spark does this beneath its own aggregations only. It is a columnar rule
 * because only those see the shuffles both with and without adaptive execution.
 */
public final class UnbucketScans extends ColumnarRule {
  @Override
  public Rule<SparkPlan> preColumnarTransitions() {
    return new Rule<SparkPlan>() {
      @Override
      public SparkPlan apply(SparkPlan plan) {
        return plan.transformUp(Scala.total(UnbucketScans::beneathShuffle));
      }
    };
  }

  private static SparkPlan beneathShuffle(SparkPlan node) {
    boolean ours = node.children().exists(AggregateExec.class::isInstance);
    return ours && node instanceof ShuffleExchangeLike
        ? node.mapChildren(DisableUnnecessaryBucketedScan::apply)
        : node;
  }
}
