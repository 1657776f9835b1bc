package io.sketchcube.spark.interop;

import java.util.Iterator;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;

/** The base of physical operators written in Java. */
@SuppressWarnings("MissingOverride") // Each Scala version overrides one of a pair of overloads.
public abstract class JavaPlan extends SparkPlan implements CaseClass {
  private final scala.collection.immutable.List<SparkPlan> children;

  protected JavaPlan(SparkPlan... children) {
    this.children = Scala.seqOf(children);
  }

  @Override
  public final scala.collection.immutable.List<SparkPlan> children() {
    return children;
  }

  public final SparkPlan withNewChildrenInternal(scala.collection.IndexedSeq<SparkPlan> nodes) {
    return (SparkPlan) withLastFields(Scala.list(nodes));
  }

  public final SparkPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<SparkPlan> nodes) {
    return (SparkPlan) withLastFields(Scala.list(nodes));
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof JavaPlan && hasSameFields(other);
  }

  @Override
  public final int hashCode() {
    return fields().hashCode();
  }

  protected static <T> RDD<InternalRow> mapPartitions(
      RDD<T> input, FlatMapFunction<Iterator<T>, InternalRow> function) {
    return JavaRDD.fromRDD(input, input.elementClassTag())
        .mapPartitions(function, true)
        .rdd()
        .retag(InternalRow.class);
  }
}
