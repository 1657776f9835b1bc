package io.sketchcube.spark.aggregate;

import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Trees;
import java.io.Serializable;
import java.util.AbstractMap.SimpleImmutableEntry;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.codegen.GeneratePredicate$;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.sql.vectorized.ColumnarBatchRow;
import org.jspecify.annotations.Nullable;

/**
 * A filter and a choice of columns above a columnar scan, done on its batches. Spark's operators
 * would copy every row out of them.
 */
final class BatchSelection implements Serializable {
  private final List<BatchColumn> outputs;
  private final List<Integer> required = new ArrayList<>();
  private final List<Expression> conditions = new ArrayList<>();
  private final @Nullable SQLMetric passed;

  private transient BasePredicate @Nullable [] predicates;

  private BatchSelection(List<BatchColumn> outputs, @Nullable FilterExec filter, SparkPlan scan) {
    List<Attribute> input = Scala.list(scan.output());
    this.outputs = outputs;
    passed = filter == null ? null : filter.longMetric("numOutputRows");
    if (filter == null) {
      return;
    }
    // In the order of Spark's generated code, so that a condition guards the ones that it does
    // there.
    List<Expression> last = new ArrayList<>();
    for (Expression part :
        Scala.<Expression>list(filter.splitConjunctivePredicates(filter.condition()))) {
      Expression bound =
          Trees.replace(part, Attribute.class, column -> GroupTable.bind(column, input));
      Expression present = bound instanceof IsNotNull ? bound.children().head() : null;
      if (present == null || !filter.isNullIntolerant(part.children().head())) {
        conditions.add(bound);
        continue;
      }
      Trees.collect(present, BoundReference.class)
          .forEach(column -> required.add(column.ordinal()));
      if (!(present instanceof BoundReference)) {
        last.add(bound);
      }
    }
    conditions.addAll(last);
  }

  /** The columnar scan beneath a plan, and what the plan does to it. Null if it does more. */
  @SuppressWarnings("ReferenceEquality") // It asks for the very object.
  static Map.@Nullable Entry<SparkPlan, BatchSelection> of(SparkPlan plan) {
    SparkPlan node = plan instanceof WholeStageCodegenExec ? plan.children().head() : plan;
    boolean generated = node != plan;
    List<Expression> columns = Scala.list(node.output());
    for (; node instanceof ProjectExec; node = node.children().head()) {
      Map<ExprId, Expression> values = new HashMap<>();
      Scala.list(((ProjectExec) node).projectList())
          .forEach(column -> values.put(column.exprId(), Trees.unaliased(column)));
      if (!values.values().stream().allMatch(Expression::deterministic)) {
        return null;
      }
      // Children first, so that a value is not looked into again.
      columns.replaceAll(column ->
          Trees.replace(column, Attribute.class, it -> values.getOrDefault(it.exprId(), it)));
    }
    FilterExec filter = null;
    if (generated && node instanceof FilterExec && isSelfContained((FilterExec) node)) {
      filter = (FilterExec) node;
      node = filter.child();
    }
    if (!(node instanceof ColumnarToRowExec)) {
      return null;
    }
    node = node.children().head();
    SparkPlan scan = node instanceof InputAdapter ? node.children().head() : node;
    // ValueReader takes BINARY from a batch as text, which Iceberg's vectors refuse.
    if (scan.exists(BatchScanExec.class::isInstance)
        && scan.output().exists(column -> column.dataType().equals(DataTypes.BinaryType))) {
      return null;
    }
    List<BatchColumn> outputs = new ArrayList<>();
    for (Expression column : columns) {
      BatchColumn output = BatchColumn.from(column, scan);
      if (output == null) {
        return null;
      }
      outputs.add(output);
    }
    return new SimpleImmutableEntry<>(scan, new BatchSelection(outputs, filter, scan));
  }

  private static boolean isSelfContained(FilterExec filter) {
    return filter.condition().deterministic()
        && !Trees.has(filter.condition(), PlanExpression.class::isInstance);
  }

  ColumnVector[] columns(ColumnarBatch batch) {
    return outputs.stream().map(output -> output.of(batch)).toArray(ColumnVector[]::new);
  }

  /**
   * Keeps the positions of the rows that pass, and counts them. Without a filter it leaves them be.
   */
  int select(ColumnarBatch batch, int[] positions) {
    int count = batch.numRows();
    if (passed == null) {
      return count;
    }
    Arrays.setAll(positions, position -> position);
    for (int ordinal : required) {
      if (batch.column(ordinal).hasNull()) {
        count = keepPresent(batch.column(ordinal), positions, count);
      }
    }
    IntStream all = IntStream.range(0, batch.numCols());
    ColumnarBatchRow row =
        new ColumnarBatchRow(all.mapToObj(batch::column).toArray(ColumnVector[]::new));
    for (BasePredicate predicate : predicates()) {
      count = keep(predicate, row, positions, count);
    }
    passed.add(count);
    return count;
  }

  private static int keepPresent(ColumnVector column, int[] positions, int count) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
      positions[kept] = positions[i];
      kept += column.isNullAt(positions[i]) ? 0 : 1;
    }
    return kept;
  }

  private static int keep(
      BasePredicate predicate, ColumnarBatchRow row, int[] positions, int count) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
      row.rowId = positions[i];
      positions[kept] = row.rowId;
      kept += predicate.eval(row) ? 1 : 0;
    }
    return kept;
  }

  private BasePredicate[] predicates() {
    if (predicates == null) {
      predicates = conditions.stream().map(BatchSelection::compile).toArray(BasePredicate[]::new);
    }
    return predicates;
  }

  /** Common parts are not computed ahead, since an OR may guard them. */
  private static BasePredicate compile(Expression condition) {
    BasePredicate predicate = GeneratePredicate$.MODULE$.generate(condition, false);
    predicate.initialize(TaskContext.getPartitionId());
    return predicate;
  }
}
