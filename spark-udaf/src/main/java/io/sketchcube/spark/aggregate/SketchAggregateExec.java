package io.sketchcube.spark.aggregate;

import static java.util.stream.Collectors.toList;

import io.sketchcube.spark.aggregate.GroupTable.Side;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Trees;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.plans.physical.AllTuples$;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.UnspecifiedDistribution$;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * One side of a hash aggregation. A partial result has the keys, the ordinary aggregates' buffers
 * and the sketches' states; the final side puts out the keys and the results.
 */
public final class SketchAggregateExec extends AggregateExec {
  private final Side side;
  private final scala.collection.immutable.List<Attribute> keys;
  private final scala.collection.immutable.List<AggregateFunction> functions;
  private final scala.collection.immutable.List<Attribute> results;

  public SketchAggregateExec(
      Side side,
      scala.collection.Seq<Attribute> keys,
      scala.collection.Seq<AggregateFunction> functions,
      scala.collection.Seq<Attribute> results,
      SparkPlan child) {
    super(child);
    this.side = side;
    this.keys = keys.toList();
    this.functions = functions.toList();
    this.results = results.toList();
  }

  /** One of the two sides that put out partial results. */
  public static SparkPlan partial(
      Side side, List<Attribute> keys, List<AggregateFunction> functions, SparkPlan child) {
    return of(side, keys, functions, partialColumns(functions), child);
  }

  /** New attributes for what follows the keys in a partial result. */
  public static List<Attribute> partialColumns(List<AggregateFunction> functions) {
    return GroupTable.partialColumns(functions).stream()
        .map(column -> Trees.attribute(column.name(), column.dataType(), true))
        .collect(toList());
  }

  static SparkPlan of(
      Side side,
      List<Attribute> keys,
      List<AggregateFunction> functions,
      List<Attribute> results,
      SparkPlan child) {
    List<AggregateFunction> kept = side == Side.PARTIAL ? functions : detached(functions);
    return new SketchAggregateExec(
        side, Scala.seq(keys), Scala.seq(kept), Scala.seq(results), child);
  }

  @Override
  public List<Object> fields() {
    return Arrays.asList(side, keys, functions, results, child());
  }

  @Override
  public String argString(int maxFields) {
    String lists = "keys=[" + keys.mkString(", ") + "], functions=[" + functions.mkString(", ");
    return side.name().toLowerCase(Locale.ROOT) + ", " + lists + "]";
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return results.$colon$colon$colon(keys);
  }

  @Override
  public AttributeSet producedAttributes() {
    List<Expression> own = Scala.list(results);
    if (side != Side.PARTIAL) {
      own.addAll(Scala.list(functions));
    }
    return AttributeSet.apply(Scala.seq(own));
  }

  @Override
  public scala.collection.immutable.List<Distribution> requiredChildDistribution() {
    if (side != Side.FINAL) {
      return Scala.seqOf(UnspecifiedDistribution$.MODULE$);
    }
    return Scala.seqOf(keys.isEmpty() ? AllTuples$.MODULE$ : clusteredBy(Scala.list(keys)));
  }

  @Override
  public Partitioning outputPartitioning() {
    return ifKept(child().outputPartitioning());
  }

  @Override
  protected boolean isGlobal() {
    return keys.isEmpty();
  }

  @Override
  protected Tables tables() {
    List<Attribute> input = Scala.list(child().output());
    GroupTable.Layout layout =
        new GroupTable.Layout(
            side, input, Scala.list(keys), Scala.list(functions), Scala.list(results));
    return () -> new GroupTable(layout);
  }
}
