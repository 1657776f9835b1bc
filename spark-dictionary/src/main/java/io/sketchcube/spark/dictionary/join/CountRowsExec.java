package io.sketchcube.spark.dictionary.join;

import io.sketchcube.spark.interop.JavaPlan;
import io.sketchcube.spark.interop.Scala;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.jspecify.annotations.Nullable;

/** Stands beneath a shuffle, and counts the rows that go to each of its partitions. */
public final class CountRowsExec extends JavaPlan {
  private final HashPartitioning partitioning;
  private transient @Nullable RowCounts counts;

  public CountRowsExec(HashPartitioning partitioning, SparkPlan child) {
    super(child);
    this.partitioning = partitioning;
  }

  @Override
  public List<Object> fields() {
    return Arrays.asList(partitioning, children().head());
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return children().head().output().toList();
  }

  synchronized RowCounts counts() {
    if (counts == null) {
      counts = new RowCounts(partitioning.numPartitions());
      sparkContext().register(counts);
    }
    return counts;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    RowCounts target = counts();
    scala.collection.immutable.List<Expression> partition =
        Scala.seqOf(partitioning.partitionIdExpression());
    scala.collection.immutable.List<Attribute> columns = output();
    return mapPartitions(
        children().head().execute(),
        rows -> target.counting(rows, UnsafeProjection.create(partition, columns)));
  }

  /**
   * Puts a {@link CountRowsExec} beneath each shuffle by a dictionary function's key. It is a
   * columnar rule because only those see the shuffles both with and without adaptive execution.
   */
  public static final class Placement extends ColumnarRule {
    @Override
    public Rule<SparkPlan> postColumnarTransitions() {
      return new Rule<SparkPlan>() {
        @Override
        public SparkPlan apply(SparkPlan plan) {
          return plan.transformUp(Scala.total(Placement::counted));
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
}
