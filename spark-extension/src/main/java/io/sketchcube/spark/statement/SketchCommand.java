package io.sketchcube.spark.statement;

import static java.util.stream.Collectors.toList;

import io.sketchcube.spark.interop.JavaCommand;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Trees;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.types.StructType;

/** A parsed {@code SKETCH} statement. */
public final class SketchCommand extends JavaCommand {
  /** What a statement does, given its analyzed query if it has one. */
  public interface Action {
    List<Row> run(SparkSession spark, List<LogicalPlan> query);
  }

  private final String title;
  private final scala.collection.immutable.List<Attribute> output;
  private final transient Action action;
  private final scala.collection.immutable.List<LogicalPlan> children;

  public SketchCommand(
      String title,
      scala.collection.Seq<Attribute> output,
      Action action,
      scala.collection.Seq<LogicalPlan> children) {
    this.title = title;
    this.output = output.toList();
    this.action = action;
    this.children = children.toList();
  }

  /**
   * A statement that returns the given columns. Spark analyzes its query, and binds its parameters.
   */
  static SketchCommand of(String title, String columns, Action action, LogicalPlan... query) {
    List<Attribute> output =
        Arrays.stream(StructType.fromDDL(columns).fields())
            .map(field -> Trees.attribute(field.name(), field.dataType(), true))
            .collect(toList());
    return new SketchCommand(title, Scala.seq(output), action, Scala.seqOf(query));
  }

  /** A statement that returns nothing. */
  static SketchCommand of(String title, Consumer<SparkSession> action) {
    return new SketchCommand(
        title,
        Scala.seqOf(),
        (spark, none) -> {
          action.accept(spark);
          return Collections.emptyList();
        },
        Scala.seqOf());
  }

  static List<Row> row(Object... values) {
    return Collections.singletonList(RowFactory.create(values));
  }

  @Override
  public scala.collection.immutable.List<Row> run(SparkSession spark) {
    return Scala.seq(action.run(spark, Scala.list(children)));
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return output;
  }

  @Override
  public scala.collection.immutable.List<LogicalPlan> children() {
    return children;
  }

  @Override
  public List<Object> fields() {
    return Arrays.asList(title, output, action, children);
  }

  @Override
  protected LogicalPlan withChildren(scala.collection.Seq<LogicalPlan> newChildren) {
    return new SketchCommand(title, output, action, newChildren);
  }

  @Override
  public String argString(int maxFields) {
    return title;
  }

  /** Takes an analyzed query out of its command's tree, so that the command gets it unoptimized. */
  public static final class DetachQuery extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
      if (!(plan instanceof SketchCommand)
          || plan.children().isEmpty()
          || !plan.childrenResolved()) {
        return plan;
      }
      SketchCommand command = (SketchCommand) plan;
      List<LogicalPlan> query = Scala.list(command.children);
      return new SketchCommand(
          command.title,
          command.output,
          (spark, none) -> command.action.run(spark, query),
          Scala.seqOf());
    }
  }
}
