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
import org.apache.spark.sql.execution.SparkPlan;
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
  protected SparkPlan withChildren(List<SparkPlan> newChildren) {
    return new CountRowsExec(partitioning, newChildren.get(0));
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
}
