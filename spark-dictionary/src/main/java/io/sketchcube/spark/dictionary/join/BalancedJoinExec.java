package io.sketchcube.spark.dictionary.join;

import static java.util.stream.Collectors.toList;

import io.sketchcube.spark.interop.JavaPlan;
import io.sketchcube.spark.interop.Scala;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SortOrder$;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.execution.CollapseCodegenStages;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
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
  protected SparkPlan withChildren(List<SparkPlan> sides) {
    return new BalancedJoinExec(leftKeys, rightKeys, type, condition, sides.get(0), sides.get(1));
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
    return session()
        .withActive(
            () -> {
              Split split = Split.of(left(), right());
              SparkPlan facts =
                  sorted(left(), leftKeys, split == null ? left().execute() : split.leftRows());
              SparkPlan keys =
                  sorted(right(), rightKeys, split == null ? right().execute() : split.rightRows());
              return new CollapseCodegenStages(new AtomicInteger())
                  .apply(join(facts, keys))
                  .execute();
            });
  }

  private static SparkPlan sorted(
      SparkPlan side, scala.collection.immutable.List<Expression> keys, RDD<InternalRow> rows) {
    List<SortOrder> order =
        Scala.<Expression>list(keys).stream()
            .map(
                key -> SortOrder$.MODULE$.apply(key, Ascending$.MODULE$, Scala.<Expression>seqOf()))
            .collect(toList());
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
}
