package io.sketchcube.spark.cube.rewrite;

import static java.util.stream.Collectors.toList;

import io.sketchcube.spark.cube.definition.Definition;
import io.sketchcube.spark.cube.match.Cuboid;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.jspecify.annotations.Nullable;

/**
 * The columns that a rewritten aggregation reads, and the rows that fill them.
 *
 * <p>Each column has two definitions: one over the cuboid, and one over the stale rows. The second
 * is made of the query's expressions and never the cube's, which could fail on a row that the
 * query's WHERE, FILTER or CASE keeps from them.
 */
final class CuboidColumns {
  private final Cuboid cuboid;
  private final List<Attribute> results = new ArrayList<>();
  private final List<Expression> ofStored = new ArrayList<>();

  /** Each is an aggregate of the source's rows, or else a key by which they are grouped. */
  private final List<Expression> ofStale = new ArrayList<>();

  CuboidColumns(Cuboid cuboid) {
    this.cuboid = cuboid;
  }

  /** A column for an expression that follows from the dimensions. */
  Expression key(Expression value) {
    return cuboid.readsSource(value) ? add("key", cuboid.translate(value).get(), value) : value;
  }

  Attribute add(String name, Expression stored, Expression stale) {
    for (int i = 0; i < results.size(); i++) {
      if (ofStored.get(i).semanticEquals(stored) && ofStale.get(i).semanticEquals(stale)) {
        return results.get(i);
      }
    }
    ofStored.add(stored);
    ofStale.add(stale);
    results.add(Trees.attribute(name, stored.dataType(), true));
    return results.get(results.size() - 1);
  }

  /**
   * The stored rows that pass the filters, and then the stale rows, aggregated to the same form.
   */
  LogicalPlan rows(LogicalPlan stored, List<Expression> filters, @Nullable LogicalPlan stale) {
    List<NamedExpression> standIns =
        Scala.<Attribute>list(stored.output()).stream()
            .filter(column -> !column.name().equals(Definition.SEGMENT))
            .map(column -> Trees.as(column, cuboid.stored(column.name())))
            .collect(toList());
    LogicalPlan rows =
        Trees.select(named(ofStored), Trees.where(filters, Trees.select(standIns, stored)));
    if (stale != null) {
      List<Expression> keys = new ArrayList<>(ofStale);
      keys.removeIf(value -> Trees.has(value, AggregateExpression.class::isInstance));
      rows = new Union(Scala.seqOf(rows, Trees.group(keys, named(ofStale), stale)), false, false);
    }
    List<Attribute> output = Scala.list(rows.output());
    return Trees.select(eachColumn(i -> Trees.as(output.get(i), results.get(i))), rows);
  }

  private List<NamedExpression> named(List<Expression> values) {
    return eachColumn(i -> Trees.alias(values.get(i), results.get(i).name()));
  }

  private List<NamedExpression> eachColumn(IntFunction<NamedExpression> column) {
    return IntStream.range(0, results.size()).mapToObj(column).collect(toList());
  }
}
