package io.sketchcube.spark.aggregate;

import static java.util.stream.Collectors.toList;

import io.sketchcube.spark.expression.SketchAggregate;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Setting;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;

/**
 * Plans an aggregation that has sketch aggregates as a projection of its keys and arguments, a
 * partial and a final {@link SketchAggregateExec}, and a projection of its results.
 */
public final class SketchAggregationStrategy extends SparkStrategy {

  @Override
  public scala.collection.immutable.List<SparkPlan> apply(LogicalPlan plan) {
    if (!(plan instanceof Aggregate) || plan.isStreaming()) {
      return Scala.seqOf();
    }
    AggregateParts parts = new AggregateParts((Aggregate) plan);
    if (parts.calls.stream().noneMatch(call -> call.aggregateFunction() instanceof SketchAggregate)
        || !parts.calls.stream().allMatch(AggregateParts::isServed)
        || !parts.keysCompareAsBytes()
        || !Setting.AGGREGATE.isOn(plan.conf())) {
      return Scala.seqOf();
    }
    Inputs inputs = new Inputs();
    List<Attribute> keys = parts.keys.stream().map(inputs::key).collect(toList());
    List<AggregateFunction> functions = parts.calls.stream().map(inputs::bind).collect(toList());
    SparkPlan rows = inputs.over(planLater(((Aggregate) plan).child()));
    SparkPlan partials =
        SketchAggregateExec.partial(GroupTable.Side.PARTIAL, keys, functions, rows);
    return Scala.seqOf(parts.finish(keys, parts.calls, functions, partials));
  }
}
