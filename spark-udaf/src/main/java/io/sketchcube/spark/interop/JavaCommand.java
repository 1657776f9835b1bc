package io.sketchcube.spark.interop;

import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.command.RunnableCommand;

/** The base of commands written in Java. */
@SuppressWarnings("MissingOverride") // Each Scala version overrides one of a pair of overloads.
public abstract class JavaCommand extends JavaLogicalPlan implements RunnableCommand {
  protected JavaCommand(scala.collection.Seq<LogicalPlan> children, Object... others) {
    super(children, others);
  }

  @Override
  public final scala.collection.immutable.List<scala.Enumeration.Value> nodePatterns() {
    return Scala.seqOf(TreePattern.COMMAND());
  }

  public final void org$apache$spark$sql$catalyst$plans$logical$Command$_setter_$nodePatterns_$eq(
      scala.collection.Seq<scala.Enumeration.Value> constant) {}

  public final void org$apache$spark$sql$catalyst$plans$logical$Command$_setter_$nodePatterns_$eq(
      scala.collection.immutable.Seq<scala.Enumeration.Value> constant) {}

  @Override
  public final AttributeSet producedAttributes() {
    return outputSet();
  }

  @Override
  public final Statistics stats() {
    return RunnableCommand.super.stats();
  }
}
