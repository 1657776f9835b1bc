package io.sketchcube.spark.cube.shape;

import io.sketchcube.spark.interop.Plans;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Shims;
import io.sketchcube.spark.interop.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.OuterReference;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationRef;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.ResolvedHint;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Sees through the views, projections and filters between a table and an aggregation. */
final class Inliner {
  /** Columns defined by way of one another can double in size at every step. */
  private static final int MAX_NODES = 10_000;

  final List<Expression> conditions = new ArrayList<>();
  final Outcome.Objections objections;
  private final Map<Long, LogicalPlan> commonTables;
  private final @Nullable LogicalPlan onto;
  private final Map<ExprId, Expression> columns = new HashMap<>();
  private final Map<ExprId, Long> sizes = new HashMap<>();

  Inliner(
      Map<Long, LogicalPlan> commonTables,
      @Nullable LogicalPlan onto,
      Outcome.Objections objections) {
    this.commonTables = commonTables;
    this.onto = onto;
    this.objections = objections;
  }

  /** Learns a plan's columns and conditions, and returns its table. */
  LogicalPlan flatten(LogicalPlan plan) {
    LogicalPlan common =
        plan instanceof CTERelationRef ? commonTables.get(((CTERelationRef) plan).cteId()) : null;
    if (common != null) {
      LogicalPlan table = flatten(common);
      for (int i = 0; i < plan.output().size(); i++) {
        define(plan.output().apply(i).exprId(), common.output().apply(i));
      }
      return table;
    }
    if (plan.children().isEmpty()) {
      return readTable(plan);
    }
    if (!Trees.is(
        plan, Project.class, Filter.class, SubqueryAlias.class, View.class, ResolvedHint.class)) {
      objections.add(
          Reason.SHAPE, "a %s lies between the table and the aggregation", plan.nodeName());
      return plan;
    }
    LogicalPlan table = flatten(plan.children().head());
    if (plan instanceof Filter) {
      conditions.addAll(Plans.conjuncts(inline(((Filter) plan).condition())));
    } else if (plan instanceof Project) {
      for (NamedExpression column : Scala.list(((Project) plan).projectList())) {
        if (column instanceof Alias) {
          define(column.exprId(), ((Alias) column).child());
        }
      }
    }
    return table;
  }

  private LogicalPlan readTable(LogicalPlan table) {
    LogicalPlan target = onto == null ? table : onto;
    for (Attribute own : Scala.list(table.output())) {
      Option<Attribute> same =
          target
              .output()
              .find(it -> it.name().equals(own.name()) && it.dataType().equals(own.dataType()));
      columns.put(own.exprId(), onto != null && same.isDefined() ? same.get() : own);
    }
    return target;
  }

  private void define(ExprId column, Expression value) {
    long size = size(value);
    columns.put(column, substitute(value));
    sizes.put(column, size);
  }

  private long size(Expression value) {
    if (value instanceof Attribute) {
      return sizes.getOrDefault(((Attribute) value).exprId(), 1L);
    }
    List<Expression> parts = Scala.list(Shims.spellOut(value).children());
    return Math.min(MAX_NODES + 1, 1 + parts.stream().mapToLong(this::size).sum());
  }

  private Expression substitute(Expression value) {
    if (value instanceof Attribute) {
      return columns.getOrDefault(((Attribute) value).exprId(), value);
    }
    if (value instanceof Alias) {
      return substitute(((Alias) value).child());
    }
    Expression whole = inPlaceOf(value, Shims.spellOut(value).mapChildren(this::substitute));
    // Views cast every column to the type that it had when they were created.
    return whole instanceof Cast && whole.dataType().equals(((Cast) whole).child().dataType())
        ? ((Cast) whole).child()
        : whole;
  }

  /** Checks an expression in which constants may have taken the place of columns. */
  Expression inPlaceOf(Expression original, Expression value) {
    if (value.references().isEmpty()
        && !original.references().isEmpty()
        && Stability.namesDate(value)) {
      objections.add(
          Reason.UNSTABLE, "%s reads a column that holds a date's name, such as 'today'", original);
    }
    return value;
  }

  /** An expression in terms of the table's own columns. */
  Expression inline(Expression value) {
    if (size(value) > MAX_NODES && size(value) > Trees.collect(value, Expression.class).size()) {
      objections.add(Reason.SHAPE, "an expression has more than %s parts", MAX_NODES);
      return value;
    }
    Expression inlined = substitute(value);
    if (!inlined.deterministic()) {
      objections.add(Reason.UNSTABLE, "%s is not deterministic", inlined);
    }
    if (Trees.has(inlined, part -> part instanceof OuterReference || isCorrelated(part))) {
      objections.add(Reason.SHAPE, "a subquery is correlated");
    }
    return inlined;
  }

  static boolean isCorrelated(Expression value) {
    return value instanceof SubqueryExpression && !value.children().isEmpty();
  }
}
