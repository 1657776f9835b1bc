package io.sketchcube.spark.distinct;

import static java.util.stream.Collectors.joining;

import io.sketchcube.spark.interop.JavaExpression;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Unevaluable;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * What some DISTINCT aggregates have in common: their arguments, whose values move once. If they
 * have conditions, a last child gives a row's as bits.
 */
public final class DistinctColumn extends JavaExpression implements Unevaluable {
  final int conditions;
  final boolean masked;

  /** Whether NULL is a value like any other, as it is to SELECT DISTINCT. */
  final boolean countsNull;

  public DistinctColumn(
      int conditions,
      boolean masked,
      boolean countsNull,
      scala.collection.Seq<Expression> children) {
    super(children, conditions, masked, countsNull);
    this.conditions = conditions;
    this.masked = masked;
    this.countsNull = countsNull;
  }

  List<Expression> values() {
    return arguments().subList(0, children().size() - (masked ? 1 : 0));
  }

  /** Null unless the value is a number. */
  @Nullable WordType wordType() {
    return values().size() == 1 ? WordType.of(dataType()) : null;
  }

  @Override
  public DataType dataType() {
    return children().head().dataType();
  }

  @Override
  public boolean nullable() {
    return true;
  }

  @Override
  public boolean foldable() {
    return false;
  }

  @Override
  public Object eval(InternalRow input) {
    throw new IllegalStateException("only the distinct operator reads " + this);
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    throw new IllegalStateException("only the distinct operator reads " + this);
  }

  @Override
  public String toString() {
    return values().stream().map(Expression::toString).collect(joining(", ", "(", ")"))
        + (masked ? " under " + conditions + " conditions" : "");
  }
}
