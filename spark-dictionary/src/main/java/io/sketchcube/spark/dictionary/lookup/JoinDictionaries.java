package io.sketchcube.spark.dictionary.lookup;

import io.sketchcube.spark.dictionary.join.SpreadNulls;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Trees;
import io.sketchcube.spark.store.catalog.Name;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * Internal: binds each dictionary function to one version of its dictionary. Where a {@link
 * JoinSite} allows it, the call becomes a left join, which shares a large dictionary among the
 * executors. Anywhere else it becomes an {@link IndexedLookup}.
 */
public final class JoinDictionaries {
  private final SparkSession spark;
  private final Function<Name, Snapshot> versions;

  /** It asks for each dictionary's version once. */
  public JoinDictionaries(SparkSession spark, Function<Name, Snapshot> latest) {
    Map<Name, Snapshot> pinned = new HashMap<>();
    this.spark = spark;
    this.versions = name -> pinned.computeIfAbsent(name, latest);
  }

  public LogicalPlan apply(LogicalPlan plan) {
    if (DictionaryLookup.namedBy(plan).isEmpty()) {
      return plan;
    }
    LogicalPlan joined = join(JoinSite.top(new IdSpaces(versions).label(plan)));
    Map<Name, KeyFiles> files = new HashMap<>();
    UnaryOperator<Expression> index =
        part -> {
          if (!(part instanceof DictionaryLookup)) {
            return part;
          }
          DictionaryLookup lookup = (DictionaryLookup) part;
          return new IndexedLookup(
              lookup.prettyName(),
              lookup.dictionary(),
              files.computeIfAbsent(
                  lookup.dictionary(), name -> new KeyFiles(spark, versions.apply(name))),
              Scala.seqOf(lookup.probe()));
        };
    return joined.transformUpWithSubqueries(
        Scala.total(node -> node.transformExpressionsUp(Scala.total(index))));
  }

  private LogicalPlan join(JoinSite site) {
    LogicalPlan node = site.node.mapChildren(child -> join(site.child(child)));
    List<DictionaryLookup> lookups = site.joinable();
    if (!lookups.isEmpty()) {
      node = joinBeneath(node, lookups, site.joinsInKeys());
    }
    // Spark allows a correlated subquery only some shapes.
    return node.transformExpressionsUp(
        Scala.total(
            part ->
                part instanceof ScalarSubquery && part.children().isEmpty()
                    ? ((ScalarSubquery) part)
                        .withNewPlan(join(JoinSite.top(((ScalarSubquery) part).plan())))
                    : part));
  }

  private LogicalPlan joinBeneath(
      LogicalPlan node, List<DictionaryLookup> lookups, boolean inKeys) {
    Map<Expression, Expression> values = new HashMap<>();
    UnaryOperator<Expression> joined =
        root ->
            Trees.down(
                root,
                part ->
                    part instanceof DictionaryLookup
                        ? values.getOrDefault(part.canonicalized(), part)
                        : part);
    LogicalPlan input = node.children().head();
    // A look-up in another's argument comes first.
    lookups.sort(Comparator.comparing(call -> Trees.collect(call, DictionaryLookup.class).size()));
    for (DictionaryLookup lookup : lookups) {
      if (values.containsKey(lookup.canonicalized())) {
        continue;
      }
      Alias probe = Trees.alias(joined.apply(lookup.probe()), "probe");
      LogicalPlan dictionary = versions.apply(lookup.dictionary()).scan(spark);
      Attribute key = dictionary.output().apply(0);
      Attribute id = dictionary.output().apply(1);
      List<NamedExpression> columns = Scala.list(input.output());
      columns.add(probe);
      Expression matches =
          new EqualTo(SpreadNulls.of(probe.toAttribute()), lookup.decodes() ? id : key);
      input =
          new Join(
              Trees.select(columns, input),
              dictionary,
              LeftOuter$.MODULE$,
              scala.Option.apply(matches),
              JoinHint.NONE());
      values.put(
          lookup.canonicalized(), value(lookup, probe.toAttribute(), lookup.decodes() ? key : id));
    }
    LogicalPlan over = node.withNewChildren(Scala.seqOf(input));
    if (!(over instanceof Aggregate)) {
      return over.mapExpressions(joined::apply);
    }
    // Outside the keys and the aggregates' arguments, a call is made on the groups.
    List<Expression> keys = Scala.list(((Aggregate) over).groupingExpressions());
    return over.transformExpressionsDown(
        Scala.total(
            part ->
                part instanceof AggregateExpression
                        || (inKeys && keys.stream().anyMatch(part::semanticEquals))
                    ? joined.apply(part)
                    : part));
  }

  /** A miss fails only where the function's value is used, so that CASE and FILTER can guard it. */
  private static Expression value(DictionaryLookup lookup, Attribute probe, Attribute found) {
    Expression miss = DictionaryLookup.miss(lookup.prettyName(), lookup.dictionary(), probe);
    return new If(
        new IsNull(probe), Trees.nullOf(found.dataType()), new Coalesce(Scala.seqOf(found, miss)));
  }
}
