package io.sketchcube.spark.cube.shape;

import io.sketchcube.spark.expression.SketchAggregate;
import io.sketchcube.spark.interop.Plans;
import io.sketchcube.spark.interop.Scala;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.jspecify.annotations.Nullable;

/** One call of an aggregate function, with its arguments in terms of the table's columns. */
public final class AggregateCall {
  /** The call as the query has it. */
  public final AggregateExpression written;

  public final AggregateFunction function;
  public final @Nullable Expression filter;

  /** The arguments that vary by row. */
  public final List<Expression> arguments;

  /** What a row must meet to be aggregated. */
  public final List<Expression> conditions;

  /** Whether an overflow is an error, and not NULL. */
  public final boolean ansi;

  AggregateCall(AggregateExpression written, UnaryOperator<Expression> inline, boolean ansi) {
    this.written = written;
    this.ansi = ansi;
    function = (AggregateFunction) written.aggregateFunction().mapChildren(inline::apply);
    filter = Scala.orNull(written.filter().map(inline::apply));
    boolean ours = function instanceof SketchAggregate;
    arguments =
        ours ? ((SketchAggregate) function).rowArguments() : Scala.list(function.children());
    conditions = filter == null ? Collections.emptyList() : Plans.conjuncts(filter);
  }

  private AggregateCall(
      AggregateCall call, List<Expression> arguments, List<Expression> conditions) {
    written = call.written;
    ansi = call.ansi;
    function = call.function;
    filter = call.filter;
    this.arguments = arguments;
    this.conditions = conditions;
  }

  /** By class, since Spark's name for a function is the alias by which it was called. */
  public boolean is(Class<? extends AggregateFunction> type) {
    return function.getClass() == type;
  }

  public boolean is(String sketchFunction) {
    return function instanceof SketchAggregate && function.prettyName().equals(sketchFunction);
  }

  public Stream<Expression> expressions() {
    return Stream.concat(arguments.stream(), conditions.stream());
  }

  /**
   * The call with {@code CASE WHEN c THEN x END} read as {@code x FILTER (WHERE c)}, or null if it
   * has none. Only its arguments and conditions change.
   */
  public @Nullable AggregateCall unwrapCase() {
    Expression first = arguments.isEmpty() ? written : arguments.get(0);
    List<Expression> parts = Scala.list(first.children());
    if (!(first instanceof If || first instanceof CaseWhen)
        || parts.size() > 3
        || (parts.size() == 3 && !isNull(parts.get(2)))) {
      return null;
    }
    List<Expression> inner = new ArrayList<>(arguments);
    inner.set(0, parts.get(1));
    List<Expression> more = new ArrayList<>(conditions);
    more.addAll(Plans.conjuncts(parts.get(0)));
    return new AggregateCall(this, inner, more);
  }

  private static boolean isNull(Expression value) {
    return value instanceof Cast
        ? isNull(((Cast) value).child())
        : value instanceof Literal && ((Literal) value).value() == null;
  }
}
