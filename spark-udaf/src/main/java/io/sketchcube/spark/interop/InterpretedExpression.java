package io.sketchcube.spark.interop;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.jspecify.annotations.Nullable;

/**
 * An expression of one argument whose work is a Java method. Unlike a {@link CodegenFallback} it
 * keeps the stage around it in generated code.
 */
public abstract class InterpretedExpression extends JavaExpression {
  protected InterpretedExpression(scala.collection.Seq<Expression> children) {
    super(children);
  }

  /** Computes the result from an argument that is not NULL. Called by generated code. */
  public abstract @Nullable Object apply(Object argument);

  protected final Expression child() {
    return children().head();
  }

  @Override
  public final boolean nullable() {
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
    return withCode(
        result,
        String.format(
            "%s\nObject %s = %s ? null : %s.apply((%s) (%s));\nboolean %s = %2$s == null;\n"
                + "%s %s = %s;\nif (!%7$s) { %9$s = (%s) %2$s; }",
            argument.code(),
            context.freshName("boxed"),
            argument.isNull(),
            context.addReferenceObj("expression", this, InterpretedExpression.class.getName()),
            CodeGenerator.boxedType(child().dataType()),
            argument.value(),
            result.isNull(),
            CodeGenerator.javaType(dataType()),
            result.value(),
            CodeGenerator.defaultValue(dataType(), false),
            CodeGenerator.boxedType(dataType())));
  }
}
