package io.sketchcube.spark.interop;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.jspecify.annotations.Nullable;

/** The base of logical operators written in Java. */
@SuppressWarnings("MissingOverride") // Each Scala version overrides one of a pair of overloads.
public abstract class JavaLogicalPlan extends LogicalPlan implements CaseClass {
  private final scala.collection.immutable.List<LogicalPlan> children;

  private final List<Object> fields;

  /** The subclass's constructor takes the other fields, in this order, and then the children. */
  protected JavaLogicalPlan(scala.collection.Seq<LogicalPlan> children, Object... others) {
    this.children = children.toList();
    fields = new ArrayList<>(Arrays.asList(others));
    fields.add(this.children);
  }

  @Override
  public final List<Object> fields() {
    return fields;
  }

  @Override
  public final scala.collection.immutable.List<LogicalPlan> children() {
    return children;
  }

  /** The first child's columns, if there is one. */
  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return children.isEmpty() ? Scala.seqOf() : children.head().output().toList();
  }

  public final LogicalPlan withNewChildrenInternal(scala.collection.IndexedSeq<LogicalPlan> nodes) {
    return (LogicalPlan) withLastFields(Collections.singletonList(nodes));
  }

  public final LogicalPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<LogicalPlan> nodes) {
    return withNewChildrenInternal((scala.collection.IndexedSeq<LogicalPlan>) nodes);
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof JavaLogicalPlan && hasSameFields(other);
  }

  @Override
  public final int hashCode() {
    return fields().hashCode();
  }
}
