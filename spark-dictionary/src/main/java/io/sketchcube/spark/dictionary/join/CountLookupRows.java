package io.sketchcube.spark.dictionary.join;

import io.sketchcube.spark.interop.Scala;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;

/**
 * Puts a {@link CountRowsExec} beneath each shuffle by a dictionary function's key. It is a
 * columnar rule because only those see the shuffles both with and without adaptive execution.
 */
public final class CountLookupRows extends ColumnarRule {
  @Override
  public Rule<SparkPlan> postColumnarTransitions() {
    return new Rule<SparkPlan>() {
      @Override
      public SparkPlan apply(SparkPlan plan) {
        return plan.transformUp(Scala.total(CountLookupRows::counted));
      }
    };
  }

  private static SparkPlan counted(SparkPlan node) {
    if (!(node instanceof ShuffleExchangeExec)
        || !(node.outputPartitioning() instanceof HashPartitioning)) {
      return node;
    }
    HashPartitioning partitioning = (HashPartitioning) node.outputPartitioning();
    SparkPlan input = node.children().head();
    return input instanceof CountRowsExec || !SpreadNulls.isIn(partitioning)
        ? node
        : node.withNewChildren(Scala.seqOf(new CountRowsExec(partitioning, input)));
  }
}
