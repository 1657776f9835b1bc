package io.sketchcube.spark.expression;

import io.sketchcube.SketchException;
import io.sketchcube.format.SketchKind;
import io.sketchcube.format.Slice;
import io.sketchcube.function.InspectionFunctions;
import io.sketchcube.spark.interop.InterpretedExpression;
import io.sketchcube.spark.interop.Scala;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.types.DataTypes;

/**
 * Stands around the argument of Spark's {@code bitmap_count} and {@code bitmap_*_agg}, which count
 * the bits of any bytes, and fails if it is one of our sketches. In SQL text it is invisible.
 */
public final class BitmapGuard extends InterpretedExpression {
  private static final Map<String, String> OURS = new LinkedHashMap<>();

  static {
    OURS.put("bitmap_count", "rb_count");
    OURS.put("bitmap_or_agg", "rb_union");
    OURS.put("bitmap_and_agg", "rb_intersect");
  }

  private final String sparkFunction;

  public BitmapGuard(String sparkFunction, scala.collection.Seq<Expression> children) {
    super(DataTypes.BinaryType, children, sparkFunction);
    this.sparkFunction = sparkFunction;
  }

  static Set<String> guardedFunctions() {
    return OURS.keySet();
  }

  /** Guards the argument of a call of one of Spark's bitmap functions; leaves all else alone. */
  static Expression guard(Expression call) {
    if (!call.getClass().getName().startsWith("org.apache.spark.sql.catalyst.expressions.Bitmap")
        || !OURS.containsKey(call.prettyName())) {
      return call;
    }
    Expression argument = call.children().head();
    if (argument instanceof BitmapGuard
        || !argument.resolved()
        || !argument.dataType().equals(DataTypes.BinaryType)) {
      return call;
    }
    return call.withNewChildren(
        Scala.seqOf(new BitmapGuard(call.prettyName(), Scala.seqOf(argument))));
  }

  @Override
  public Object apply(Object bytes) {
    SketchKind kind = InspectionFunctions.kindIfValid(Slice.of((byte[]) bytes));
    if (kind != null) {
      String remedy =
          kind == SketchKind.BITMAP
              ? "bitmap. Use " + OURS.get(sparkFunction)
              : "HLL. Use hll_estimate and hll_union";
      throw new SketchException("expected Spark's flat bitmap, but this is a Sketchcube " + remedy)
          .in(sparkFunction);
    }
    return bytes;
  }

  @Override
  public boolean nullable() {
    return child().nullable();
  }

  @Override
  public boolean foldable() {
    return child().foldable();
  }

  @Override
  public String sql() {
    return child().sql();
  }

  @Override
  public String toString() {
    return child().toString();
  }

  /** Guards the calls that Spark 3.5's {@code Column} API builds without the function registry. */
  public static final class InColumnCalls extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
      return plan.resolveOperatorsUp(
          Scala.total(node -> node.transformExpressionsUp(Scala.total(BitmapGuard::guard))));
    }
  }
}
