package io.sketchcube.spark.expression;

import io.sketchcube.function.Catalog;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Trees;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * Sends a bitmap through joins as a {@link Tagged} one, where a function that keeps its bitmaps
 * decoded reads it afterwards. A large bitmap then costs each joined row no more than a small one.
 */
public final class TagJoinedBitmaps extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    // A stream's joins store their rows, in a layout that must last.
    return plan.containsPattern(TreePattern.JOIN()) && !plan.isStreaming()
        ? plan.transformDown(Scala.total(TagJoinedBitmaps::inNode))
        : plan;
  }

  private static LogicalPlan inNode(LogicalPlan node) {
    if (!Trees.is(node, Project.class, Filter.class, Join.class, Aggregate.class)) {
      return node;
    }
    for (Expression root : Scala.<Expression>list(node.expressions())) {
      for (SketchScalar call : Trees.collect(root, SketchScalar.class)) {
        for (Expression argument : call.arguments()) {
          if (keepsBitmaps(call)
              && argument instanceof Attribute
              && argument.dataType().equals(DataTypes.BinaryType)) {
            LogicalPlan changed = new Column((Attribute) argument).upTo(node);
            if (changed != null) {
              return inNode(changed);
            }
          }
        }
      }
    }
    return node;
  }

  private static boolean keepsBitmaps(SketchScalar call) {
    return Catalog.get(call.prettyName()).keepsBitmaps();
  }

  /** Puts a tagged column in the place of a plain one. */
  private static final class Column {
    private final Attribute plain;
    private final Expression tag;
    private final Attribute tagged;

    Column(Attribute plain) {
      this.plain = plain;
      this.tag = new Tagged(Scala.seqOf(plain));
      this.tagged = Trees.attribute(plain.name(), tag.dataType(), true);
    }

    /** The same columns as a node's, or null if no join lies on the bitmap's way to it. */
    @Nullable LogicalPlan upTo(LogicalPlan node) {
      LogicalPlan changed = through(node);
      if (changed == null || !changed.outputSet().contains(tagged)) {
        return changed;
      }
      List<NamedExpression> columns = Scala.list(node.output());
      columns.replaceAll(it -> isPlain(it) ? Trees.as(Tagged.bitmap(tagged), it) : it);
      return Trees.select(columns, changed);
    }

    /** A node that reads the tagged column, and passes it on if it did the plain one. */
    private @Nullable LogicalPlan through(LogicalPlan node) {
      if (needsPlain(node)) {
        return null;
      }
      List<LogicalPlan> children = Scala.list(node.children());
      for (int i = 0; i < children.size(); i++) {
        LogicalPlan child = children.get(i);
        if (child.outputSet().contains(plain)) {
          boolean passes = Trees.is(child, Project.class, Filter.class, Join.class);
          LogicalPlan deeper = passes ? through(child) : null;
          if (deeper != null && deeper.outputSet().contains(tagged)) {
            children.set(i, deeper);
          } else if (node instanceof Join) {
            children.set(i, tagIn(child));
          } else {
            return null;
          }
          return reading(node, children);
        }
      }
      return null;
    }

    private boolean needsPlain(LogicalPlan node) {
      if (node instanceof Aggregate) {
        Aggregate aggregate = (Aggregate) node;
        if (aggregate.groupingExpressions().exists(key -> key.references().contains(plain))) {
          return true;
        }
      }
      return node.expressions()
          .exists(root ->
              Trees.has(
                  root, it -> it instanceof PlanExpression && it.references().contains(plain)));
    }

    private LogicalPlan reading(LogicalPlan node, List<LogicalPlan> children) {
      if (!(node instanceof Project)) {
        return node.withNewChildren(Scala.seq(children)).mapExpressions(this::reading);
      }
      List<NamedExpression> columns = Scala.list(((Project) node).projectList());
      columns.replaceAll(it -> isPlain(it) ? tagged : (NamedExpression) reading((Expression) it));
      return Trees.select(columns, children.get(0));
    }

    private Expression reading(Expression value) {
      if (isPlain(value)) {
        return Tagged.bitmap(tagged);
      }
      boolean keeps = value instanceof SketchScalar && keepsBitmaps((SketchScalar) value);
      return value.mapChildren(part -> keeps && isPlain(part) ? tagged : reading(part));
    }

    /**
     * Generated code puts off what only one expression reads, here until inside the join's loop. A
     * column that is read twice is computed once for each row.
     */
    private LogicalPlan tagIn(LogicalPlan side) {
      List<NamedExpression> columns = Scala.list(side.output());
      columns.removeIf(this::isPlain);
      NamedExpression first = Trees.alias(tag, plain.name());
      Expression twice = new Coalesce(Scala.seqOf(first.toAttribute(), first.toAttribute()));
      return Trees.select(
          plus(columns, Trees.as(twice, tagged)), Trees.select(plus(columns, first), side));
    }

    private static List<NamedExpression> plus(List<NamedExpression> columns, NamedExpression last) {
      List<NamedExpression> all = new ArrayList<>(columns);
      all.add(last);
      return all;
    }

    private boolean isPlain(Object value) {
      return value instanceof Attribute && ((Attribute) value).exprId().equals(plain.exprId());
    }
  }
}
