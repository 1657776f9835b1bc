package io.sketchcube.spark.statement;

import io.sketchcube.SketchException;
import io.sketchcube.spark.interop.JavaCommand;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.store.catalog.Name;
import java.util.Collections;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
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

  public SketchCommand(
      String title,
      scala.collection.Seq<Attribute> output,
      Action action,
      scala.collection.Seq<LogicalPlan> children) {
    super(children, title, output, action);
    this.title = title;
    this.output = output.toList();
    this.action = action;
  }

  /**
   * A statement that returns the given columns. Spark analyzes its query, and binds its parameters.
   */
  static SketchCommand of(String title, String columns, Action action, LogicalPlan... query) {
    List<Attribute> output = Scala.list(DataTypeUtils.toAttributes(StructType.fromDDL(columns)));
    return new SketchCommand(title, Scala.seq(output), action, Scala.seqOf(query));
  }

  /** A statement that returns nothing. */
  static SketchCommand of(String title, Consumer<SparkSession> action) {
    Action silent =
        (spark, none) -> {
          action.accept(spark);
          return Collections.emptyList();
        };
    return new SketchCommand(title, Scala.seqOf(), silent, Scala.seqOf());
  }

  /** The rest of a {@code DROP ... [IF EXISTS] name}. */
  static SketchCommand drop(
      String title,
      StatementScanner scanner,
      BiPredicate<SparkSession, String> drop,
      Function<Name, SketchException> missing) {
    boolean ifExists = scanner.accept("IF", "EXISTS");
    String name = scanner.name();
    return of(
        title,
        spark -> {
          if (!drop.test(spark, name) && !ifExists) {
            throw missing.apply(Name.parse(spark, name));
          }
        });
  }

  static List<Row> row(Object... values) {
    return Collections.singletonList(RowFactory.create(values));
  }

  @Override
  public scala.collection.immutable.List<Row> run(SparkSession spark) {
    return Scala.seq(action.run(spark, Scala.list(children())));
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return output;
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
      List<LogicalPlan> query = Scala.list(command.children());
      Action detached = (spark, none) -> command.action.run(spark, query);
      return new SketchCommand(command.title, command.output, detached, Scala.seqOf());
    }
  }
}
