package io.sketchcube.spark.cells;

import io.sketchcube.spark.expression.SketchCall;
import io.sketchcube.spark.interop.Plans;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Shims;
import io.sketchcube.spark.interop.Trees;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.CollectMetrics;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.command.ExecutedCommandExec;
import org.apache.spark.sql.types.StringType;

/**
 * Gives {@link SmallBuffers} to a write of sketches to Delta. Delta passes no such option on to
 * Parquet, only the session's settings and over those the table's properties. So the write runs in
 * a copy of the session.
 */
final class DeltaCells {
  private static final String DELTA = "org.apache.spark.sql.delta.";

  /** Those that write rows and leave the catalog alone. CREATE TABLE AS runs one of them. */
  private static final Pattern WRITES =
      Pattern.compile(
          "(AppendData|OverwriteByExpression)ExecV1"
              + "|(SaveIntoDataSource|DeltaDynamicPartitionOverwrite|MergeInto|Update)Command");

  /** Delta would clear the version in the copy alone, and then skip the user's next write. */
  private static final String CLEARS_VERSION =
      "spark.databricks.delta.write.txnVersion.autoReset.enabled";

  private DeltaCells() {}

  static SparkPlan fit(SparkPlan root) {
    scala.Product command =
        root instanceof ExecutedCommandExec ? (scala.Product) root.productElement(0) : root;
    if (!WRITES.matcher(command.productPrefix()).matches()) {
      return root;
    }
    List<Object> parts = new ArrayList<>(Collections.singleton(command));
    command.productIterator().foreach(parts::add);
    if (parts.stream()
        .noneMatch(part -> part != null && part.getClass().getName().startsWith(DELTA))) {
      return root;
    }
    List<LogicalPlan> nodes = new ArrayList<>();
    parts.stream()
        .filter(LogicalPlan.class::isInstance)
        .forEach(plan -> nodes.addAll(Plans.nodes((LogicalPlan) plan)));
    SparkSession user = root.session();
    if (nodes.stream().noneMatch(SketchCall::isIn)
        || nodes.stream().noneMatch(node -> SketchFiles.hasBinary(node.schema()))
        || nodes.stream().anyMatch(DeltaCells::needsItsSession)
        || Boolean.parseBoolean(user.conf().get(CLEARS_VERSION, "false").trim())) {
      return root;
    }
    SparkSession copy = Shims.cloneSession(user);
    // No column is named: its option would override a table's property for all columns.
    SmallBuffers.forParquet(Collections.emptyList(), user.sessionState().newHadoopConf())
        .forEach(copy.sessionState().conf()::setConfString);
    // An operator runs in the session that was active when it was made.
    SparkPlan fitted = copy.withActive(() -> Scala.copy(root));
    fitted.copyTagsFrom(root);
    return fitted;
  }

  /** A copy has neither the session's observations nor its current catalog. */
  private static boolean needsItsSession(LogicalPlan node) {
    return node instanceof CollectMetrics
        || node.expressions().exists(root -> Trees.has(root, DeltaCells::isCurrentName));
  }

  private static boolean isCurrentName(Expression value) {
    return value.children().isEmpty()
        && value.containsPattern(TreePattern.CURRENT_LIKE())
        && value.dataType() instanceof StringType;
  }
}
