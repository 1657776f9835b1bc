package io.sketchcube.spark.cube.measure;

import io.sketchcube.spark.cube.shape.AggregateCall;
import io.sketchcube.spark.cube.shape.Outcome;
import io.sketchcube.spark.cube.shape.SignedZeros;
import java.util.Collections;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;

/** {@code min} and {@code max}, which roll up as themselves. */
final class ExtremeMeasure extends Measure {
  static final Kind KIND =
      new Kind("min, max", call -> call.is(Min.class) || call.is(Max.class), ExtremeMeasure::new);

  private ExtremeMeasure(String name, AggregateCall call) {
    super(name, call);
  }

  @Override
  public void check(Outcome.Objections objections) {
    checkStorable(call.arguments.get(0), objections);
  }

  @Override
  public List<Expression> build(AggregateCall rows) {
    return extreme(rows.arguments.get(0), rows.conditions);
  }

  @Override
  public List<Expression> rollUp(List<Attribute> stored, List<Expression> conditions) {
    return extreme(stored.get(0), conditions);
  }

  private List<Expression> extreme(Expression value, List<Expression> conditions) {
    return Collections.singletonList(
        builtIn(call.is(Min.class) ? "min" : "max", conditions, value));
  }

  /** A floating extreme could be the zero that a cuboid has merged with the other. */
  @Override
  public boolean ignoresRepeats() {
    return !SignedZeros.isFloating(call.arguments.get(0));
  }
}
