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
import java.util.function.Predicate;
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
import scala.Option;

/**
 * Binds each dictionary function to one version of its dictionary. Where a {@link JoinSite} allows
 * it, the call becomes a left join, which shares a large dictionary among the executors. Anywhere
 * else it becomes an {@link IndexedLookup}.
 */
public final class JoinDictionaries {
  private final SparkSession spark;
  private final Function<Name, Snapshot> versions;
  private final Map<Name, KeyFiles> files = new HashMap<>();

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
    return joined.transformUpWithSubqueries(
        Scala.total(
            node -> node.transformExpressionsUp(Scala.on(DictionaryLookup.class, this::indexed))));
  }

  private Expression indexed(DictionaryLookup call) {
    KeyFiles keys =
        files.computeIfAbsent(call.dictionary, it -> new KeyFiles(spark, versions.apply(it)));
    return new IndexedLookup(call.prettyName(), call.dictionary, keys, Scala.seqOf(call.probe()));
  }

  private LogicalPlan join(JoinSite site) {
    LogicalPlan node = site.node.mapChildren(child -> join(site.child(child)));
    List<DictionaryLookup> lookups = site.joinable();
    if (!lookups.isEmpty()) {
      node = joinBeneath(node, lookups, site.joinsInKeys());
    }
    // Spark allows a correlated subquery only some shapes.
    Function<ScalarSubquery, Expression> inside =
        query ->
            query.children().isEmpty()
                ? query.withNewPlan(join(JoinSite.top(query.plan())))
                : query;
    return node.transformExpressionsUp(Scala.on(ScalarSubquery.class, inside));
  }

  private LogicalPlan joinBeneath(
      LogicalPlan node, List<DictionaryLookup> lookups, boolean inKeys) {
    Map<Expression, Expression> values = new HashMap<>();
    Function<DictionaryLookup, Expression> known =
        it -> values.getOrDefault(it.canonicalized(), it);
    UnaryOperator<Expression> joined =
        root -> root.transformDown(Scala.on(DictionaryLookup.class, known));
    LogicalPlan input = node.children().head();
    // A look-up in another's argument comes first.
    lookups.sort(Comparator.comparing(call -> Trees.collect(call, DictionaryLookup.class).size()));
    for (DictionaryLookup lookup : lookups) {
      if (values.containsKey(lookup.canonicalized())) {
        continue;
      }
      Alias probe = Trees.alias(joined.apply(lookup.probe()), "probe");
      LogicalPlan dictionary = versions.apply(lookup.dictionary).scan(spark);
      Attribute key = dictionary.output().apply(0);
      Attribute id = dictionary.output().apply(1);
      List<NamedExpression> columns = Scala.list(input.output());
      columns.add(probe);
      Expression spread = new SpreadNulls(Scala.seqOf(probe.toAttribute()));
      Option<Expression> on = Option.apply(new EqualTo(spread, lookup.decodes() ? id : key));
      LogicalPlan probing = Trees.select(columns, input);
      input = new Join(probing, dictionary, LeftOuter$.MODULE$, on, JoinHint.NONE());
      values.put(
          lookup.canonicalized(), value(lookup, probe.toAttribute(), lookup.decodes() ? key : id));
    }
    LogicalPlan over = node.withNewChildren(Scala.seqOf(input));
    if (!(over instanceof Aggregate)) {
      return over.mapExpressions(joined::apply);
    }
    // Outside the keys and the aggregates' arguments, a call is made on the groups.
    List<Expression> keys = Scala.list(((Aggregate) over).groupingExpressions());
    Predicate<Expression> isOfRows =
        part ->
            part instanceof AggregateExpression
                || (inKeys && keys.stream().anyMatch(part::semanticEquals));
    return over.transformExpressionsDown(
        Scala.total(it -> isOfRows.test(it) ? joined.apply(it) : it));
  }

  /** A miss fails only where the function's value is used, so that CASE and FILTER can guard it. */
  private static Expression value(DictionaryLookup lookup, Attribute probe, Attribute found) {
    Expression known = new Coalesce(Scala.seqOf(found, lookup.miss(probe)));
    return new If(new IsNull(probe), Trees.nullOf(found.dataType()), known);
  }
}
