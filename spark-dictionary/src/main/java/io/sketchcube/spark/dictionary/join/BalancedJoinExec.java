package io.sketchcube.spark.dictionary.join;

import io.sketchcube.spark.interop.JavaPlan;
import io.sketchcube.spark.interop.Scala;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SortOrder$;
import org.apache.spark.sql.catalyst.plans.Inner$;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.execution.CollapseCodegenStages;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.adaptive.LogicalQueryStageStrategy;
import org.apache.spark.sql.execution.joins.ShuffledJoin;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import scala.Option;

/**
 * A sort-merge join that shares the overfull partitions of its left side among several tasks.
 *
 * <p>Adaptive execution does the like by compressed bytes. The rows of one key compress to next to
 * nothing, so it sees no skew in them. This join goes by rows, and needs no adaptive execution.
 */
public final class BalancedJoinExec extends JavaPlan {
  private final scala.collection.immutable.List<Expression> leftKeys;
  private final scala.collection.immutable.List<Expression> rightKeys;
  private final JoinType type;
  private final Option<Expression> condition;

  public BalancedJoinExec(
      scala.collection.Seq<Expression> leftKeys,
      scala.collection.Seq<Expression> rightKeys,
      JoinType type,
      Option<Expression> condition,
      SparkPlan left,
      SparkPlan right) {
    super(left, right);
    this.leftKeys = leftKeys.toList();
    this.rightKeys = rightKeys.toList();
    this.type = type;
    this.condition = condition;
  }

  @Override
  public List<Object> fields() {
    return Arrays.asList(leftKeys, rightKeys, type, condition, left(), right());
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return join(left(), right()).output().toList();
  }

  @Override
  public scala.collection.immutable.List<Distribution> requiredChildDistribution() {
    return Scala.seq(Scala.<Distribution>list(join(left(), right()).requiredChildDistribution()));
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return session().withActive(this::joinPieces);
  }

  private RDD<InternalRow> joinPieces() {
    Split split = Split.of(left(), right());
    SparkPlan facts = sorted(left(), leftKeys, split == null ? left().execute() : split.leftRows());
    SparkPlan keys =
        sorted(right(), rightKeys, split == null ? right().execute() : split.rightRows());
    return new CollapseCodegenStages(new AtomicInteger()).apply(join(facts, keys)).execute();
  }

  private static SparkPlan sorted(
      SparkPlan side, scala.collection.immutable.List<Expression> keys, RDD<InternalRow> rows) {
    List<SortOrder> order = new ArrayList<>();
    for (Expression key : Scala.list(keys)) {
      order.add(SortOrder$.MODULE$.apply(key, Ascending$.MODULE$, Scala.<Expression>seqOf()));
    }
    return new SortExec(Scala.seq(order), false, new GivenRowsExec(side.output(), rows), 0);
  }

  private SparkPlan join(SparkPlan left, SparkPlan right) {
    return new SortMergeJoinExec(leftKeys, rightKeys, type, condition, left, right, false);
  }

  private SparkPlan left() {
    return children().head();
  }

  private SparkPlan right() {
    return children().last();
  }

  /** Plans a dictionary function's join as a {@link BalancedJoinExec} where Spark would shuffle. */
  public static final class Strategy extends SparkStrategy {
    private final SparkSession spark;

    public Strategy(SparkSession spark) {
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
      List<SparkPlan> usual =
          Scala.list(spark.sessionState().planner().JoinSelection().apply(plan));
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
}
