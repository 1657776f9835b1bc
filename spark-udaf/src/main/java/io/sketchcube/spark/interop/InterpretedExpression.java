package io.sketchcube.spark.interop;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * An expression of one argument whose work is a Java method. Unlike a {@link CodegenFallback} it
 * keeps the stage around it in generated code.
 */
public abstract class InterpretedExpression extends JavaExpression {
  private final DataType type;

  protected InterpretedExpression(
      DataType type, scala.collection.Seq<Expression> children, Object... others) {
    super(children, others);
    this.type = type;
  }

  /** Computes the result from an argument that is not NULL. Called by generated code. */
  public abstract @Nullable Object apply(Object argument);

  @Override
  public final DataType dataType() {
    return type;
  }

  @Override
  public boolean nullable() {
    return true;
  }

  @Override
  public final @Nullable Object eval(InternalRow input) {
    Object argument = child().eval(input);
    return argument == null ? null : apply(argument);
  }

  @Override
  public final ExprCode doGenCode(CodegenContext context, ExprCode result) {
    ExprCode argument = child().genCode(context);
    String self =
        context.addReferenceObj("expression", this, InterpretedExpression.class.getName());
    String boxed =
        "(" + CodeGenerator.boxedType(child().dataType()) + ") (" + argument.value() + ")";
    String call = argument.isNull() + " ? null : " + self + ".apply(" + boxed + ")";
    return withCall(context, result, argument.code(), call);
  }
}
