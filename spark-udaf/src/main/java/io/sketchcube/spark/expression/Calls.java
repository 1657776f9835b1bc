package io.sketchcube.spark.expression;

import static java.util.stream.Collectors.toList;

import io.sketchcube.SketchException;
import io.sketchcube.function.Catalog;
import io.sketchcube.function.SqlFunction;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Trees;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.TypeCheckResult;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.optimizer.ComputeCurrentTime;
import org.apache.spark.sql.catalyst.optimizer.ReplaceExpressions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** Checks a call's arguments against the function's declaration. */
public final class Calls {
  private Calls() {}

  public static TypeCheckResult check(String name, List<Expression> arguments) {
    try {
      bind(name, arguments);
      return TypeCheckResult.TypeCheckSuccess$.MODULE$;
    } catch (SketchException e) {
      return new TypeCheckResult.TypeCheckFailure(e.getMessage());
    }
  }

  /** Checks the call, and returns the values of its constant parameters. */
  static List<Object> bind(String name, List<Expression> arguments) {
    return bind(Catalog.get(name), arguments);
  }

  /** Checks a call of any declared function, and returns the values of its constant parameters. */
  public static List<Object> bind(SqlFunction function, List<Expression> arguments) {
    @Nullable Object[] values = new Object[arguments.size()];
    boolean[] known = new boolean[values.length];
    for (int i = 0; i < values.length; i++) {
      Expression argument = arguments.get(i);
      if (function.parameter(i).isSetting() && argument.references().isEmpty()) {
        Expression constant = argument instanceof Literal ? argument : finishAnalysis(argument);
        known[i] = constant.foldable();
        values[i] = known[i] ? constant.eval(InternalRow.empty()) : null;
      }
    }
    return function.bind(
        arguments.stream().map(SparkTypes::of).collect(toList()),
        new RowArguments(types(arguments), known).of(new GenericInternalRow(values)));
  }

  public static List<DataType> types(List<Expression> arguments) {
    return arguments.stream().map(Expression::dataType).collect(toList());
  }

  /** Constants such as {@code to_date('...')} can be evaluated only after these optimizer rules. */
  public static Expression finishAnalysis(Expression argument) {
    LogicalPlan plan =
        new Project(Scala.seqOf(Trees.alias(argument, "value")), new OneRowRelation());
    Project finished = (Project) ComputeCurrentTime.apply(ReplaceExpressions.apply(plan));
    return ((Alias) finished.projectList().head()).child();
  }
}
