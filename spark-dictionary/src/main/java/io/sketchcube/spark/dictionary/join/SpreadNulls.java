package io.sketchcube.spark.dictionary.join;

import io.sketchcube.spark.interop.JavaExpression;
import io.sketchcube.spark.interop.Trees;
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
 * The key of a dictionary function's join, by which later rules know that join.
 *
 * <p>It replaces NULL with a number for each task, so that NULLs do not all go to one task. What
 * such a row matches is ignored, so unlike Spark's {@code spark_partition_id} this can count as
 * deterministic and leave filters free to move past it.
 */
public final class SpreadNulls extends JavaExpression {
  public SpreadNulls(scala.collection.Seq<Expression> children) {
    super(children);
  }

  static boolean isIn(Expression value) {
    return Trees.has(value, SpreadNulls.class::isInstance);
  }

  /** Called by generated code. A retried task gets the same value, and so routes its rows alike. */
  public Object substitute() {
    long number = -1L - TaskContext.getPartitionId();
    return dataType().equals(DataTypes.LongType)
        ? (Object) number
        : UTF8String.fromString(Long.toString(number));
  }

  @Override
  public DataType dataType() {
    return child().dataType();
  }

  @Override
  public boolean nullable() {
    return false;
  }

  /** A constant key becomes a filter on the dictionary, where every task must see one value. */
  @Override
  public boolean foldable() {
    return child().foldable();
  }

  @Override
  public Object eval(InternalRow input) {
    Object key = child().eval(input);
    return key == null ? substitute() : key;
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    ExprCode key = child().genCode(context);
    String self = context.addReferenceObj("spread", this, SpreadNulls.class.getName());
    String boxed = "(Object) ((" + CodeGenerator.boxedType(dataType()) + ") (" + key.value() + "))";
    return withCall(
        context, result, key.code(), key.isNull() + " ? " + self + ".substitute() : " + boxed);
  }
}
