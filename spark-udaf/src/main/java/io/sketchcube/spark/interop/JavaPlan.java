package io.sketchcube.spark.interop;

import java.util.Iterator;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.unsafe.hash.Murmur3_x86_32;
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

  /** For each of so many partitions, a number that Spark's hash partitioning sends there. */
  public static int[] numbersHashedTo(int partitions) {
    int[] numbers = new int[partitions];
    for (int number = 1, missing = partitions; missing > 0; number++) {
      int partition = Math.floorMod(Murmur3_x86_32.hashInt(number, 42), partitions);
      missing -= numbers[partition] == 0 ? 1 : 0;
      numbers[partition] = number;
    }
    return numbers;
  }

  protected static <T> RDD<InternalRow> mapPartitions(
      RDD<T> input, FlatMapFunction<Iterator<T>, InternalRow> function) {
    JavaRDD<T> rows = JavaRDD.fromRDD(input, input.elementClassTag());
    return rows.mapPartitions(function, true).rdd().retag(InternalRow.class);
  }
}
