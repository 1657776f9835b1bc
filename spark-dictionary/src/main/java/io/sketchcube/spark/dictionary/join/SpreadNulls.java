package io.sketchcube.spark.dictionary.join;

import io.sketchcube.spark.interop.JavaExpression;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Trees;
import java.util.Collections;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Internal: the key of a dictionary function's join, by which later rules know that join.
 *
 * <p>It replaces NULL with a number for each task, so that NULLs do not all go to one task. What
 * such a row matches is ignored, so unlike Spark's {@code spark_partition_id} this can count as
 * deterministic and leave filters free to move past it.
 */
public final class SpreadNulls extends JavaExpression {
  public SpreadNulls(scala.collection.Seq<Expression> children) {
    super(children);
  }

  public static Expression of(Expression key) {
    return new SpreadNulls(Scala.seqOf(key));
  }

  static boolean isIn(Expression value) {
    return Trees.has(value, SpreadNulls.class::isInstance);
  }

  /**
   * Called by generated code. A retried task gets the same number, and so routes its rows alike.
   */
  public static long number() {
    return -1L - TaskContext.getPartitionId();
  }

  /** Called by generated code. */
  public static UTF8String text() {
    return UTF8String.fromString(Long.toString(number()));
  }

  @Override
  public List<Object> fields() {
    return Collections.singletonList(children());
  }

  @Override
  protected Expression withChildren(scala.collection.Seq<Expression> newChildren) {
    return new SpreadNulls(newChildren);
  }

  @Override
  public DataType dataType() {
    return children().head().dataType();
  }

  @Override
  public boolean nullable() {
    return false;
  }

  /** A constant key becomes a filter on the dictionary, where every task must see one value. */
  @Override
  public boolean foldable() {
    return children().head().foldable();
  }

  @Override
  public Object eval(InternalRow input) {
    Object key = children().head().eval(input);
    if (key != null) {
      return key;
    }
    return isNumber() ? (Object) number() : text();
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    ExprCode key = children().head().genCode(context);
    return withCode(
        result,
        String.format(
            "%s\nboolean %s = false;\n%s %s = %s ? %s.%s() : %s;",
            key.code(),
            result.isNull(),
            CodeGenerator.javaType(dataType()),
            result.value(),
            key.isNull(),
            SpreadNulls.class.getName(),
            isNumber() ? "number" : "text",
            key.value()));
  }

  private boolean isNumber() {
    return dataType().equals(DataTypes.LongType);
  }
}
