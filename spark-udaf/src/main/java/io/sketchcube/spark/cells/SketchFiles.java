package io.sketchcube.spark.cells;

import io.sketchcube.spark.expression.SketchCall;
import io.sketchcube.spark.interop.Plans;
import io.sketchcube.spark.interop.Scala;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * In a query that calls a sketch function, takes the BINARY columns of files for sketches. Writes
 * of those get {@link SmallBuffers}. Scans are only marked, since {@link SmallBatches} knows their
 * files but sees just one stage of the query. So are the scans and writes of {@link IcebergCells}.
 */
public final class SketchFiles extends Rule<LogicalPlan> {
  /** The option that marks a scan. Its value, the rows of a batch, is only for display. */
  public static final String MARK = "sketchcube.sketches";

  private final SparkSession session;

  public SketchFiles(SparkSession session) {
    this.session = session;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    List<LogicalPlan> nodes = Plans.nodes(plan);
    if (nodes.stream().noneMatch(node -> isScan(node) || isWrite(node) || IcebergCells.isIn(node))
        || nodes.stream().noneMatch(SketchCall::isIn)) {
      return plan;
    }
    nodes.stream().filter(IcebergCells::isIn).forEach(IcebergCells::mark);
    return plan.transformUpWithSubqueries(Scala.total(this::fit));
  }

  private LogicalPlan fit(LogicalPlan node) {
    if (isWrite(node)) {
      return SmallBuffers.of((InsertIntoHadoopFsRelationCommand) node, session);
    }
    if (IcebergCells.isIn(node)) {
      return IcebergCells.withOneOpenFile(node);
    }
    if (!isScan(node)) {
      return node;
    }
    LogicalRelation scan = (LogicalRelation) node;
    HadoopFsRelation files = (HadoopFsRelation) scan.relation();
    return Scala.copy(scan, "relation", marked(files, "any", files.sparkSession()));
  }

  /** Catalyst sees no change in a new session alone, so the mark must differ too. */
  static HadoopFsRelation marked(HadoopFsRelation files, String rows, SparkSession session) {
    return new HadoopFsRelation(
        files.location(),
        files.partitionSchema(),
        files.dataSchema(),
        files.bucketSpec(),
        files.fileFormat(),
        Scala.updated(files.options(), MARK, rows),
        session);
  }

  private static boolean isScan(LogicalPlan node) {
    return node instanceof LogicalRelation
        && !node.isStreaming()
        && ((LogicalRelation) node).relation().getClass() == HadoopFsRelation.class
        && hasBinary(node.schema());
  }

  private static boolean isWrite(LogicalPlan node) {
    return node instanceof InsertIntoHadoopFsRelationCommand
        && hasBinary(node.children().head().schema());
  }

  static boolean hasBinary(DataType type) {
    return type.existsRecursively(DataTypes.BinaryType::equals);
  }
}
