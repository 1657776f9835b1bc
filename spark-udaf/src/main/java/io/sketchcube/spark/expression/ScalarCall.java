package io.sketchcube.spark.expression;

import io.sketchcube.function.Catalog;
import io.sketchcube.function.Scalar;
import io.sketchcube.function.SqlFunction;
import io.sketchcube.spark.interop.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SpecificInternalRow;
import org.apache.spark.sql.execution.ScalarSubquery;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * One thread's state for calling a scalar function. Generated code fills {@link #row} and calls
 * {@link #result}.
 *
 * <p>Spark folds literals, but recomputes for every row what depends on a scalar subquery. Such
 * arguments are evaluated once here, since they may be bitmaps of megabytes.
 */
public final class ScalarCall {
  /** The arguments. */
  public final SpecificInternalRow row;

  private final Expression[] children;
  private final boolean[] constant;
  private final boolean keepsResult;
  private final RowArguments arguments;
  private final Scalar body;
  private boolean called;
  private @Nullable Object result;

  ScalarCall(String name, List<Expression> children) {
    this.children = children.toArray(new Expression[0]);
    constant = new boolean[children.size()];
    for (int i = 0; i < constant.length; i++) {
      constant[i] = isConstant(children.get(i));
    }
    // The rows of a table function can be read only once.
    keepsResult =
        Catalog.get(name).shape() == SqlFunction.Shape.SCALAR
            && children.stream().allMatch(ScalarCall::isConstant);
    List<DataType> types = Calls.types(children);
    row = new SpecificInternalRow(Scala.seq(types));
    arguments = new RowArguments(types, constant).of(row);
    body = Catalog.get(name).newScalar();
  }

  static boolean isConstant(Expression expression) {
    if (expression instanceof Literal || expression instanceof ScalarSubquery) {
      return true;
    }
    List<Expression> parts = Scala.list(expression.children());
    return expression.deterministic()
        && !parts.isEmpty()
        && parts.stream().allMatch(ScalarCall::isConstant);
  }

  /** Whether the constant arguments have yet to be put in the row. */
  public boolean isFirst() {
    return !called;
  }

  /** Calls the function on the arguments in the row. */
  public @Nullable Object result() {
    if (!called || !keepsResult) {
      result = SparkTypes.toCatalyst(body.apply(arguments));
      called = true;
    }
    return result;
  }

  /** Evaluates the arguments without generated code, and calls the function. */
  @Nullable Object interpret(InternalRow input) {
    for (int i = 0; i < children.length; i++) {
      if (!called || !constant[i]) {
        row.update(i, children[i].eval(input));
      }
    }
    return result();
  }
}
