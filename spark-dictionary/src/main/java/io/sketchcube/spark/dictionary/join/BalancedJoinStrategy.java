package io.sketchcube.spark.dictionary.join;

import io.sketchcube.spark.interop.Scala;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.Inner$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.adaptive.LogicalQueryStageStrategy;
import org.apache.spark.sql.execution.joins.ShuffledJoin;

/** Plans a dictionary function's join as a {@link BalancedJoinExec} where Spark would shuffle. */
public final class BalancedJoinStrategy extends SparkStrategy {
  private final SparkSession spark;

  public BalancedJoinStrategy(SparkSession spark) {
    this.spark = spark;
  }

  @Override
  public scala.collection.immutable.List<SparkPlan> apply(LogicalPlan plan) {
    if (!(plan instanceof Join)
        || plan.isStreaming()
        || !plan.expressions().exists(SpreadNulls::isIn)) {
      return Scala.seqOf();
    }
    // When adaptive execution plans again, a side that it has already broadcast must stay so.
    if (LogicalQueryStageStrategy.apply(plan).nonEmpty()) {
      return Scala.seqOf();
    }
    List<SparkPlan> usual = Scala.list(spark.sessionState().planner().JoinSelection().apply(plan));
    if (usual.isEmpty() || !(usual.get(0) instanceof ShuffledJoin)) {
      return Scala.seqOf();
    }
    ShuffledJoin join = (ShuffledJoin) usual.get(0);
    // Only these two kinds give the same rows when several tasks read one part of the right side.
    boolean splits =
        join.joinType().equals(LeftOuter$.MODULE$) || join.joinType().equals(Inner$.MODULE$);
    if (!splits || !join.leftKeys().exists(SpreadNulls::isIn)) {
      return Scala.seqOf();
    }
    return Scala.seqOf(
        new BalancedJoinExec(
            join.leftKeys(),
            join.rightKeys(),
            join.joinType(),
            join.condition(),
            join.left(),
            join.right()));
  }
}
