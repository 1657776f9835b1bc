package io.sketchcube.spark.interop;

import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.jspecify.annotations.Nullable;

/** The base of logical operators written in Java. */
@SuppressWarnings("MissingOverride") // Each Scala version overrides one of a pair of overloads.
public abstract class JavaLogicalPlan extends LogicalPlan implements CaseClass {
  private final scala.collection.immutable.List<LogicalPlan> children;

  protected JavaLogicalPlan(scala.collection.Seq<LogicalPlan> children) {
    this.children = children.toList();
  }

  /** A leaf need not override this. */
  protected LogicalPlan withChildren(scala.collection.Seq<LogicalPlan> newChildren) {
    return this;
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
    return withChildren(nodes);
  }

  public final LogicalPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<LogicalPlan> nodes) {
    return withChildren(nodes);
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
