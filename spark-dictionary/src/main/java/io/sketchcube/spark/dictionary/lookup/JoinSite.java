package io.sketchcube.spark.dictionary.lookup;

import io.sketchcube.spark.expression.SketchAggregate;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Trees;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.expressions.OuterReference;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationDef;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationRef;
import org.apache.spark.sql.catalyst.plans.logical.Distinct;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.plans.logical.WithCTE;
import org.apache.spark.sql.execution.command.DataWritingCommand;

/**
 * A node in its place in a plan, which decides whether its look-ups can be joins unnoticed.
 *
 * <p>A join differs from a scalar in two ways. It moves rows to other places and partitions, and it
 * computes its input for every row, whatever guards the call and even if nothing uses its value.
 */
final class JoinSite {
  /** Spark's aggregates whose result does not depend on the order of their rows. */
  private static final String UNORDERED =
      "Count|CountIf|Sum|Average|Min|Max|Bool(And|Or)|Bit(And|Or|Xor)Agg|HyperLogLogPlusPlus";

  final LogicalPlan node;

  /** Nothing above can tell the order or the partitions of the node's rows. */
  private final boolean unordered;

  /** No condition above can fail. Spark would move it beneath a join, away from its guard. */
  private final boolean safeAbove;

  /** The columns that are sure to be computed. Spark may prune any other. */
  private final AttributeSet used;

  private JoinSite(LogicalPlan node, boolean unordered, boolean safeAbove, AttributeSet used) {
    this.node = node;
    this.unordered = unordered;
    this.safeAbove = safeAbove;
    this.used = used;
  }

  /** The top of a query, or of a subquery whose value is used. */
  static JoinSite top(LogicalPlan plan) {
    return new JoinSite(plan, false, true, plan.outputSet());
  }

  JoinSite child(LogicalPlan child) {
    boolean filters = node instanceof Filter || node instanceof Join;
    return new JoinSite(
        child,
        isWrite() ? !child.exists(JoinSite::mayArrange) : takesAnyOrder(),
        safeAbove && (!filters || Harmless.is(node)) && !(node instanceof CTERelationDef),
        usedOf(child));
  }

  /** The look-ups that can be joined beneath the node. */
  List<DictionaryLookup> joinable() {
    List<DictionaryLookup> found = new ArrayList<>();
    if (!(node instanceof Aggregate || node instanceof Project) || !takesAnyOrder()) {
      return found;
    }
    boolean safeInput = !computesWhatMayFail(node.children().head());
    for (Expression root : Scala.list(node.expressions())) {
      if (node instanceof Project) {
        addHarmless(root, safeAbove && safeInput, found);
        continue;
      }
      // An aggregation computes the columns that it reads for every row in any case.
      boolean computed = root instanceof NamedExpression && isUsed((NamedExpression) root);
      if (((Aggregate) node).groupingExpressions().contains(root)) {
        addHarmless(root, safeAbove, found);
      }
      for (AggregateExpression call : Trees.collect(root, AggregateExpression.class)) {
        if (computed && call.filter().isEmpty()) {
          addUnguarded((Expression) call.aggregateFunction(), found);
        }
        addHarmless(call, computed || safeInput, found);
      }
    }
    found.removeIf(JoinSite::readsMoreThanItsRow);
    return found;
  }

  /** Whether a joined value may stand in a grouping key, on which conditions above move down. */
  boolean joinsInKeys() {
    return safeAbove;
  }

  private static void addHarmless(Expression root, boolean allowed, List<DictionaryLookup> found) {
    for (DictionaryLookup lookup : Trees.collect(root, DictionaryLookup.class)) {
      if (allowed && Harmless.is(lookup.probe())) {
        found.add(lookup);
      }
    }
  }

  /** The first argument of an aggregate without a FILTER, and of a look-up there. */
  private static void addUnguarded(Expression call, List<DictionaryLookup> found) {
    if (call.children().nonEmpty() && call.children().head() instanceof DictionaryLookup) {
      found.add((DictionaryLookup) call.children().head());
      addUnguarded(call.children().head(), found);
    }
  }

  private static boolean readsMoreThanItsRow(Expression lookup) {
    return Trees.has(
        lookup,
        it ->
            Trees.is(
                it, NamedLambdaVariable.class, OuterReference.class, SubqueryExpression.class));
  }

  /** Whether a column may fail that Spark could have moved up, under a guard or out of the plan. */
  private static boolean computesWhatMayFail(LogicalPlan input) {
    return !(input instanceof Aggregate)
        && ((input instanceof Project && !Harmless.is(input))
            || input instanceof CTERelationRef
            || input.children().exists(JoinSite::computesWhatMayFail));
  }

  private boolean isWrite() {
    return node instanceof DataWritingCommand || node instanceof V2WriteCommand;
  }

  private boolean takesAnyOrder() {
    if (!node.expressions().forall(Expression::deterministic)) {
      return false;
    }
    if (node instanceof Aggregate) {
      return Scala.<Expression>list(node.expressions()).stream()
          .flatMap(root -> Trees.collect(root, AggregateExpression.class).stream())
          .map(call -> call.aggregateFunction().getClass())
          .allMatch(it -> it == SketchAggregate.class || it.getSimpleName().matches(UNORDERED));
    }
    return node instanceof Distinct || (unordered && goesRowByRow(node));
  }

  private static boolean goesRowByRow(LogicalPlan node) {
    return Trees.is(node, Project.class, Filter.class, Expand.class, Union.class)
        || Trees.is(node, SubqueryAlias.class, View.class);
  }

  /** Whether a node may give its rows an order or partitions that the user asked for. */
  private static boolean mayArrange(LogicalPlan node) {
    return !(goesRowByRow(node)
        || Trees.is(node, Aggregate.class, Distinct.class, Join.class)
        || node.nodeName().matches("LogicalRelation|HiveTableRelation|DataSourceV2Relation|Range"));
  }

  private boolean isUsed(NamedExpression column) {
    return used.contains(column);
  }

  private AttributeSet usedOf(LogicalPlan child) {
    List<Expression> read = new ArrayList<>();
    if (isWrite() || node instanceof Distinct) {
      return child.outputSet();
    } else if (node instanceof Union) {
      for (int i = 0; i < node.output().size(); i++) {
        if (isUsed(node.output().apply(i))) {
          read.add(child.output().apply(i));
        }
      }
    } else if (node instanceof Project || node instanceof Aggregate) {
      read.addAll(Scala.list(node.expressions()));
      read.removeIf(
          root ->
              root instanceof NamedExpression
                  && node.outputSet().contains((NamedExpression) root)
                  && !isUsed((NamedExpression) root));
    } else if (goesRowByRow(node)
        || Trees.is(node, Sort.class, GlobalLimit.class, LocalLimit.class, WithCTE.class)
        || node.nodeName().startsWith("Repartition")) {
      return used;
    }
    return AttributeSet.apply(Scala.seq(read));
  }
}
