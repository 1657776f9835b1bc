package io.sketchcube.spark.interop;

import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Generator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.types.DataType;

/**
 * The base of table functions written in Java. Without generated code, Spark streams their rows.
 */
@SuppressWarnings("MissingOverride") // Each Scala version overrides one of a pair of overloads.
public abstract class JavaGenerator extends JavaExpression implements Generator, CodegenFallback {
  protected JavaGenerator(scala.collection.Seq<Expression> children, Object... others) {
    super(children, others);
  }

  @Override
  public final scala.collection.immutable.List<scala.Enumeration.Value> nodePatterns() {
    return Scala.seqOf(TreePattern.GENERATOR());
  }

  public final void org$apache$spark$sql$catalyst$expressions$Generator$_setter_$nodePatterns_$eq(
      scala.collection.Seq<scala.Enumeration.Value> constant) {}

  public final void org$apache$spark$sql$catalyst$expressions$Generator$_setter_$nodePatterns_$eq(
      scala.collection.immutable.Seq<scala.Enumeration.Value> constant) {}

  @Override
  public final DataType dataType() {
    return Generator.super.dataType();
  }

  @Override
  public final boolean foldable() {
    return false;
  }

  @Override
  public final boolean nullable() {
    return false;
  }

  @Override
  public final ExprCode doGenCode(CodegenContext context, ExprCode result) {
    return CodegenFallback.super.doGenCode(context, result);
  }
}
