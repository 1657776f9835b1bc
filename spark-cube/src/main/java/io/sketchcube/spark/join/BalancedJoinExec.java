package io.sketchcube.spark.join;

import io.sketchcube.spark.interop.JavaPlan;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.execution.CollapseCodegenStages;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import scala.Option;

/**
 * A sort-merge join that shuffles first, and then deals the shuffled rows to tasks of even load.
 *
 * <p>Adaptive execution does the like by compressed bytes. The rows of one key compress to next to
 * nothing, so it sees no skew in them. This join counts rows too, and needs no adaptive execution.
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
  protected SparkPlan withChildren(List<SparkPlan> sides) {
    return new BalancedJoinExec(leftKeys, rightKeys, type, condition, sides.get(0), sides.get(1));
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return join(left(), right()).output().toList();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return session()
        .withActive(
            () -> {
              // Both shuffles start before either is awaited.
              ShuffledSide facts = new ShuffledSide(left(), leftKeys);
              ShuffledSide keys = new ShuffledSide(right(), rightKeys);
              JoinTasks tasks =
                  new JoinTasks(facts, keys, conf(), sparkContext().defaultParallelism());
              return new CollapseCodegenStages(new AtomicInteger())
                  .apply(join(facts.sorted(tasks.left()), keys.sorted(tasks.right())))
                  .execute();
            });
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
}
