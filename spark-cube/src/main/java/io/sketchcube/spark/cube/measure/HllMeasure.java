package io.sketchcube.spark.cube.measure;

import io.sketchcube.hash.HashScheme;
import io.sketchcube.hll.Hll;
import io.sketchcube.spark.cube.shape.AggregateCall;
import io.sketchcube.spark.cube.shape.Outcome;
import io.sketchcube.spark.cube.shape.SignedZeros;
import io.sketchcube.spark.expression.SketchAggregate;
import io.sketchcube.spark.expression.SketchScalar;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Trees;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.HyperLogLogPlusPlus;

/** {@code hll_build} and {@code approx_count_distinct}, both stored as an HLL. */
final class HllMeasure extends Measure {
  static final Kind KIND =
      new Kind(
          "approx_count_distinct, hll_build",
          call -> call.is(HyperLogLogPlusPlus.class) || call.is("hll_build"),
          HllMeasure::new);

  private final HashScheme hash;
  private final int storedPrecision;

  private HllMeasure(String name, AggregateCall call) {
    super(name, call);
    List<Object> constants = constants(call);
    hash = constants.size() < 2 ? HashScheme.REDIS : HashScheme.named((String) constants.get(1));
    storedPrecision = Math.max(precision(call), call.is("hll_build") ? 0 : Hll.DEFAULT_PRECISION);
  }

  private static List<Object> constants(AggregateCall call) {
    return call.is("hll_build")
        ? ((SketchAggregate) call.function).constants()
        : Collections.emptyList();
  }

  /** The precision that a call asks for, or that Spark would use for its error. */
  private static int precision(AggregateCall call) {
    if (call.is("hll_build")) {
      return constants(call).isEmpty()
          ? Hll.DEFAULT_PRECISION
          : ((Long) constants(call).get(0)).intValue();
    }
    double error = ((HyperLogLogPlusPlus) call.function).relativeSD();
    return (int) Math.ceil(2 * Math.log(1.106 / error) / Math.log(2));
  }

  @Override
  public void check(Outcome.Objections objections) {
    checkHashable(storedPrecision, objections);
  }

  @Override
  public List<Expression> build(AggregateCall rows) {
    Expression precision = Trees.bigint(storedPrecision);
    return sketch(
        "hll_build",
        rows.conditions,
        Arrays.asList(rows.arguments.get(0), precision, Trees.literal(hash.toString())));
  }

  @Override
  public List<Expression> rollUp(List<Attribute> stored, List<Expression> conditions) {
    return sketch("hll_union", conditions, stored);
  }

  @Override
  public Expression hasRows(Expression cell) {
    return isPositive(new SketchScalar("hll_estimate", Scala.seqOf(cell)));
  }

  @Override
  public boolean answers(Measure asked) {
    return asked instanceof HllMeasure
        && ((HllMeasure) asked).hash == hash
        && precision(asked.call) <= storedPrecision;
  }

  @Override
  public Expression answer(AggregateCall asked, Cells cells) {
    Expression union = cells.totals().get(0);
    return asked.is("hll_build")
        ? new SketchScalar("hll_downsize", Scala.seqOf(union, Trees.bigint(precision(asked))))
        : new SketchScalar("hll_estimate", Scala.seqOf(union));
  }

  /** Another system's hash may tell the two zeros apart. */
  @Override
  public boolean ignoresRepeats() {
    return hash == HashScheme.REDIS || !SignedZeros.isFloating(call.arguments.get(0));
  }
}
