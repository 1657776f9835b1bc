package io.sketchcube.spark.distinct;

import io.sketchcube.spark.interop.CaseClass;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Setting;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.CreateStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * A DISTINCT aggregate that does not say so, which keeps Spark from expanding the rows for it. Its
 * buffer is the function's own, so that Spark merges subqueries as it would have.
 */
@SuppressWarnings("MissingOverride") // Each Scala version overrides one of a pair of overloads.
public final class DistinctCall extends DeclarativeAggregate implements CaseClass {
  final DeclarativeAggregate function;

  /** Whether NULL is a value like any other, as it is to SELECT DISTINCT. */
  final boolean countsNull;

  public DistinctCall(DeclarativeAggregate function, boolean countsNull) {
    this.function = function;
    this.countsNull = countsNull;
  }

  /** Another function in a call's place, under its result's id. */
  static AggregateExpression replace(
      AggregateExpression call,
      AggregateFunction function,
      boolean isDistinct,
      @Nullable Expression filter) {
    return new AggregateExpression(
        function, call.mode(), isDistinct, Option.apply(filter), call.resultId());
  }

  /** A call in this form if it says DISTINCT, and any other expression as it is. */
  static Expression hide(Expression value) {
    if (!(value instanceof AggregateExpression)) {
      return value;
    }
    AggregateExpression call = (AggregateExpression) value;
    if (!call.isDistinct() || !(call.aggregateFunction() instanceof DeclarativeAggregate)) {
      return call;
    }
    DistinctCall hidden = new DistinctCall((DeclarativeAggregate) call.aggregateFunction(), false);
    return replace(call, hidden, false, Scala.orNull(call.filter()));
  }

  /** The way back, to a call that Spark can run. */
  static Expression reveal(Expression value) {
    DistinctCall hidden = in(value);
    if (hidden == null) {
      return value;
    }
    AggregateFunction function =
        hidden.countsNull
            ? new Count(Scala.<Expression>seqOf(CreateStruct.apply(hidden.function.children())))
            : hidden.function;
    AggregateExpression call = (AggregateExpression) value;
    return replace(call, function, true, Scala.orNull(call.filter()));
  }

  /** The function of a call in this form, or else null. */
  static @Nullable DistinctCall in(Expression value) {
    return value instanceof AggregateExpression
            && ((AggregateExpression) value).aggregateFunction() instanceof DistinctCall
        ? (DistinctCall) ((AggregateExpression) value).aggregateFunction()
        : null;
  }

  @Override
  public List<Object> fields() {
    return Arrays.asList(function, countsNull);
  }

  @Override
  public scala.collection.immutable.List<Expression> children() {
    return Scala.seqOf(function);
  }

  public Expression withNewChildrenInternal(scala.collection.IndexedSeq<Expression> nodes) {
    return new DistinctCall((DeclarativeAggregate) nodes.head(), countsNull);
  }

  public Expression withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<Expression> nodes) {
    return withNewChildrenInternal((scala.collection.IndexedSeq<Expression>) nodes);
  }

  @Override
  public DataType dataType() {
    return function.dataType();
  }

  @Override
  public boolean nullable() {
    return function.nullable();
  }

  @Override
  public Option<Literal> defaultResult() {
    return function.defaultResult();
  }

  @Override
  public scala.collection.immutable.List<AttributeReference> aggBufferAttributes() {
    return function.aggBufferAttributes().toList();
  }

  @Override
  public scala.collection.immutable.List<Expression> initialValues() {
    throw misplaced();
  }

  @Override
  public scala.collection.immutable.List<Expression> updateExpressions() {
    throw misplaced();
  }

  @Override
  public scala.collection.immutable.List<Expression> mergeExpressions() {
    throw misplaced();
  }

  @Override
  public Expression evaluateExpression() {
    throw misplaced();
  }

  private IllegalStateException misplaced() {
    String remedy = "Set " + Setting.DISTINCT.key + "=false";
    return new IllegalStateException(
        "another planner has taken " + this + " from Sketchcube's. " + remedy);
  }

  @Override
  public String toString() {
    return function.toAggString(true) + (countsNull ? " with NULL" : "");
  }

  @Override
  public String toAggString(boolean isDistinct) {
    return toString();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof DistinctCall && hasSameFields(other);
  }

  @Override
  public int hashCode() {
    return fields().hashCode();
  }
}
