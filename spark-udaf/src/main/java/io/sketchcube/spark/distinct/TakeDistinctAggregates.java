package io.sketchcube.spark.distinct;

import static io.sketchcube.spark.distinct.DistinctAggregationStrategy.calls;
import static io.sketchcube.spark.distinct.DistinctAggregationStrategy.mapCalls;

import io.sketchcube.spark.aggregate.AggregateParts;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Setting;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.optimizer.DecimalAggregates;
import org.apache.spark.sql.catalyst.optimizer.EliminateSorts;
import org.apache.spark.sql.catalyst.optimizer.RewriteDistinctAggregates;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Subquery;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.read.SupportsPushDownAggregates;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.FileTable;

/**
 * Claims aggregations for the distinct operator, just before Spark would repeat each of their rows
 * for every DISTINCT aggregate. It turns their calls into {@link DistinctCall}s.
 */
public final class TakeDistinctAggregates extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!plan.containsPattern(TreePattern.AGGREGATE()) || !Setting.DISTINCT.isOn(conf())) {
      return plan;
    }
    // Spark has yet to read a correlated subquery's shape, and may merge any other with its like.
    boolean correlated = plan instanceof Subquery && ((Subquery) plan).correlated();
    boolean mayMerge = plan instanceof Subquery && !correlated;
    return plan.transformUp(
        Scala.on(Aggregate.class, it -> it.isStreaming() ? it : take(it, !correlated, mayMerge)));
  }

  private static LogicalPlan take(Aggregate original, boolean mayRespell, boolean mayMerge) {
    Aggregate aggregate = mayRespell ? Spellings.asDistinctCounts(original) : original;
    boolean claims =
        !aggregate.fastEquals(original)
            || (calls(aggregate).stream().anyMatch(AggregateExpression::isDistinct)
                && (mayMerge || wouldBeExpanded(aggregate)));
    if (!claims || sourceMayAggregate(aggregate.child())) {
      return original;
    }
    // Spark runs these two rules later, and they would no longer know the functions.
    LogicalPlan rows =
        ((Aggregate) EliminateSorts.apply(mapCalls(aggregate, DistinctCall::reveal))).child();
    LogicalPlan alone = aggregate.withNewChildren(Scala.seqOf(new OneRowRelation()));
    Aggregate taken =
        mapCalls(
            (Aggregate) DecimalAggregates.apply(alone).withNewChildren(Scala.seqOf(rows)),
            DistinctCall::hide);
    return DistinctAggregationStrategy.isServed(new AggregateParts(taken)) ? taken : original;
  }

  /** The planner finds any other as it is. */
  private static boolean wouldBeExpanded(Aggregate aggregate) {
    return !RewriteDistinctAggregates.rewrite(aggregate).fastEquals(aggregate);
  }

  /** Whether Spark may yet hand the whole aggregation to the source, as it does to a database. */
  private static boolean sourceMayAggregate(LogicalPlan plan) {
    if (plan instanceof Project || plan instanceof Filter) {
      return sourceMayAggregate(plan.children().head());
    }
    if (!(plan instanceof DataSourceV2Relation)) {
      return false;
    }
    DataSourceV2Relation relation = (DataSourceV2Relation) plan;
    Object table = relation.table();
    // Files and Iceberg answer only min, max and count, from their statistics.
    return table instanceof SupportsRead
        && !(table instanceof FileTable)
        && !table.getClass().getName().startsWith("org.apache.iceberg.")
        && ((SupportsRead) table).newScanBuilder(relation.options())
            instanceof SupportsPushDownAggregates;
  }
}
