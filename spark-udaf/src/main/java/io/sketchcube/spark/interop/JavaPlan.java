package io.sketchcube.spark.interop;

import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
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

  protected abstract SparkPlan withChildren(List<SparkPlan> newChildren);

  @Override
  public final scala.collection.immutable.List<SparkPlan> children() {
    return children;
  }

  public final SparkPlan withNewChildrenInternal(scala.collection.IndexedSeq<SparkPlan> nodes) {
    return withChildren(Scala.list(nodes));
  }

  public final SparkPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<SparkPlan> nodes) {
    return withChildren(Scala.list(nodes));
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof JavaPlan && hasSameFields(other);
  }

  @Override
  public final int hashCode() {
    return fields().hashCode();
  }

  /** Work on one partition. It is sent to the executors. */
  public interface PartitionFunction<T> extends Serializable {
    Iterator<InternalRow> apply(Iterator<T> input);
  }

  protected static <T> RDD<InternalRow> mapPartitions(RDD<T> input, PartitionFunction<T> function) {
    return input.mapPartitions(
        new Adapter<>(function), true, scala.reflect.ClassTag$.MODULE$.apply(InternalRow.class));
  }

  private static final class Adapter<T>
      extends scala.runtime.AbstractFunction1<
          scala.collection.Iterator<T>, scala.collection.Iterator<InternalRow>>
      implements Serializable {
    private final PartitionFunction<T> function;

    Adapter(PartitionFunction<T> function) {
      this.function = function;
    }

    @Override
    public scala.collection.Iterator<InternalRow> apply(scala.collection.Iterator<T> input) {
      return Scala.iterator(
          function.apply(
              new Iterator<T>() {
                @Override
                public boolean hasNext() {
                  return input.hasNext();
                }

                @Override
                public T next() {
                  return input.next();
                }
              }));
    }
  }
}
