package io.sketchcube.spark.cube.rewrite;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toList;

import io.sketchcube.spark.cube.match.CallMatch;
import io.sketchcube.spark.cube.match.Cuboid;
import io.sketchcube.spark.cube.measure.Measure;
import io.sketchcube.spark.cube.shape.AggregateCall;
import io.sketchcube.spark.cube.shape.QueryShape;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Shims;
import io.sketchcube.spark.interop.Trees;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Builds the aggregation that takes a query's place: over a cuboid, and any stale rows. */
final class RollupPlan {
  private final Reading reading;
  private final QueryShape shape;
  private final CuboidColumns columns;

  RollupPlan(Reading reading) {
    this.reading = reading;
    this.shape = reading.match.shape;
    this.columns = new CuboidColumns(reading.match.cuboid);
  }

  LogicalPlan build() {
    List<List<Expression>> sets = shape.sets.stream().map(this::keys).collect(toList());
    List<Expression> keys = keys(shape.keys);
    List<Expression> keysAndCalls = new ArrayList<>(keys);
    for (CallMatch call : reading.match.calls) {
      keysAndCalls.add(
          call.measure == null
              ? fromDimensions(call.call)
              : call.measure.answer(call.call, cells(call, call.measure)));
    }
    LogicalPlan stored = reading.cube.scan(reading.fresh, reading.match.cuboid.number);
    LogicalPlan stale =
        reading.stale.isEmpty()
            ? null
            : Trees.where(shape.conditions, reading.source.read(reading.stale));
    LogicalPlan rows = columns.rows(stored, reading.match.filters, stale);
    if (!sets.isEmpty()) {
      List<Attribute> output = new ArrayList<>(shape.setColumns);
      output.addAll(Scala.list(rows.output()));
      for (List<Expression> set : sets) {
        set.addAll(Scala.list(rows.output()));
      }
      rows =
          new Expand(
              Scala.seq(sets.stream().map(Scala::<Expression>seq).collect(toList())),
              Scala.seq(output),
              rows);
    }
    return Shims.aggregate(keys, shape.outputs(keysAndCalls), rows);
  }

  private List<Expression> keys(List<Expression> values) {
    return values.stream().map(columns::key).collect(toCollection(ArrayList::new));
  }

  private Expression fromDimensions(AggregateCall call) {
    Expression function = call.function.mapChildren(it -> columns.key(CallMatch.guarded(it, call)));
    Option<Expression> filter = Option.apply(call.filter).map(columns::key);
    return ((AggregateFunction) function).toAggregateExpression(call.written.isDistinct(), filter);
  }

  private Measure.Cells cells(CallMatch call, Measure measure) {
    Cuboid cuboid = reading.match.cuboid;
    List<Expression> filter = new ArrayList<>();
    if (!call.conditions.isEmpty()) {
      List<Expression> guards = new ArrayList<>(call.conditions);
      if (!measure.call.conditions.isEmpty()) {
        // The measure's own conditions guard the others, and only its value shows who met them.
        guards.add(0, measure.hasRows(cuboid.stored(measure.columns().get(0))));
      }
      // AND would go on after a NULL, where a CASE around a CASE stops.
      Expression all =
          Trees.reduce(guards, (first, rest) -> new If(first, rest, Trees.literal(false)));
      // Stale rows have met the conditions before they are aggregated.
      filter.add(columns.add("filter", all, Trees.literal(true)));
    }
    List<Expression> built = measure.build(call.call);
    List<Attribute> parts = new ArrayList<>();
    measure
        .columns()
        .forEach(
            name -> parts.add(columns.add(name, cuboid.stored(name), built.get(parts.size()))));
    return new Measure.Cells() {
      @Override
      public List<Expression> totals() {
        return measure.rollUp(parts, filter);
      }

      @Override
      public @Nullable Attribute column(String name, Expression ofStored, Expression ofStale) {
        return reading.stale.isEmpty() ? null : columns.add(name, ofStored, ofStale);
      }
    };
  }
}
