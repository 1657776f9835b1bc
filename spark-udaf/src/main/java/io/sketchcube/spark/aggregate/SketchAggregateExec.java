package io.sketchcube.spark.aggregate;

import static java.util.stream.Collectors.toList;

import io.sketchcube.spark.interop.JavaPlan;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Setting;
import io.sketchcube.spark.interop.Trees;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.plans.physical.AllTuples$;
import org.apache.spark.sql.catalyst.plans.physical.ClusteredDistribution;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.UnspecifiedDistribution$;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.jspecify.annotations.Nullable;

/**
 * One side of a hash aggregation. The partial side puts out the keys, the ordinary aggregates'
 * buffers and the sketches' partial results; the final side the keys and the results.
 */
public final class SketchAggregateExec extends JavaPlan {
  private static final String MAX_MEMORY = "spark.sketchcube.aggregate.maxMemory";

  private final boolean partial;
  private final scala.collection.immutable.List<Attribute> keys;
  private final scala.collection.immutable.List<AggregateFunction> functions;
  private final scala.collection.immutable.List<Attribute> results;
  private @Nullable OperatorMetrics metrics;

  public SketchAggregateExec(
      boolean partial,
      scala.collection.Seq<Attribute> keys,
      scala.collection.Seq<AggregateFunction> functions,
      scala.collection.Seq<Attribute> results,
      SparkPlan child) {
    super(child);
    this.partial = partial;
    this.keys = keys.toList();
    this.functions = functions.toList();
    this.results = results.toList();
  }

  static SparkPlan partial(
      List<Attribute> keys, List<AggregateFunction> functions, SparkPlan child) {
    List<Attribute> buffers =
        GroupTable.partialColumns(functions).stream()
            .map(column -> Trees.attribute(column.name(), column.dataType(), true))
            .collect(toList());
    return new SketchAggregateExec(
        true, Scala.seq(keys), Scala.seq(functions), Scala.seq(buffers), child);
  }

  static SparkPlan merging(
      List<Attribute> keys,
      List<AggregateFunction> functions,
      List<Attribute> results,
      SparkPlan child) {
    // Only the arguments' types matter here. Without their ids, Spark can tell that two such plans
    // are one.
    UnaryOperator<Expression> forgetId =
        node -> node instanceof Attribute ? ((Attribute) node).withExprId(ExprId.apply(0)) : node;
    List<AggregateFunction> detached =
        functions.stream()
            .map(function -> (AggregateFunction) Trees.up(function, forgetId))
            .collect(toList());
    return new SketchAggregateExec(
        false, Scala.seq(keys), Scala.seq(detached), Scala.seq(results), child);
  }

  @Override
  public List<Object> fields() {
    return Arrays.asList(partial, keys, functions, results, child());
  }

  @Override
  protected SparkPlan withChildren(List<SparkPlan> newChildren) {
    return new SketchAggregateExec(partial, keys, functions, results, newChildren.get(0));
  }

  private SparkPlan child() {
    return children().head();
  }

  @Override
  public String argString(int maxFields) {
    return (partial ? "partial" : "final")
        + ", keys="
        + keys.mkString("[", ", ", "]")
        + ", functions="
        + functions.mkString("[", ", ", "]");
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return results.$colon$colon$colon(keys);
  }

  @Override
  public AttributeSet producedAttributes() {
    List<Expression> own = Scala.list(results);
    if (!partial) {
      own.addAll(Scala.list(functions));
    }
    return AttributeSet.apply(Scala.seq(own));
  }

  @Override
  public scala.collection.immutable.List<Distribution> requiredChildDistribution() {
    if (partial || keys.isEmpty()) {
      return Scala.seqOf(partial ? UnspecifiedDistribution$.MODULE$ : AllTuples$.MODULE$);
    }
    return Scala.seqOf(
        new ClusteredDistribution(
            Scala.<Expression>seq(Scala.list(keys)),
            ClusteredDistribution.apply$default$2(),
            scala.Option.empty()));
  }

  @Override
  public Partitioning outputPartitioning() {
    Partitioning input = child().outputPartitioning();
    boolean lost =
        input instanceof Expression && !((Expression) input).references().subsetOf(outputSet());
    return lost ? new UnknownPartitioning(input.numPartitions()) : input;
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return Scala.scalaMap(operatorMetrics().byName());
  }

  private synchronized OperatorMetrics operatorMetrics() {
    if (metrics == null) {
      metrics = new OperatorMetrics(sparkContext());
    }
    return metrics;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    GroupTable.Layout layout =
        new GroupTable.Layout(
            partial,
            Scala.list(child().output()),
            Scala.list(keys),
            Scala.list(functions),
            Scala.list(results));
    long maxMemory = Setting.bytes(MAX_MEMORY, Long.MAX_VALUE);
    OperatorMetrics counters = operatorMetrics();
    SparkPlan scan = columnarScan();
    if (scan != null) {
      return mapPartitions(
          scan.executeColumnar(),
          batches -> new AggregationTask(layout, new BatchRows(batches), maxMemory, counters));
    }
    return mapPartitions(
        child().execute(), rows -> new AggregationTask(layout, rows, maxMemory, counters));
  }

  /** A file scan directly beneath is read in its batches, which saves copying every row. */
  private @Nullable SparkPlan columnarScan() {
    SparkPlan node = child();
    for (Class<?> wrapper :
        Arrays.asList(WholeStageCodegenExec.class, ColumnarToRowExec.class, InputAdapter.class)) {
      if (!wrapper.isInstance(node)) {
        return null;
      }
      node = node.children().head();
    }
    return node instanceof FileSourceScanExec ? node : null;
  }
}
