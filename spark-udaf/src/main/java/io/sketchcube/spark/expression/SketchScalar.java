package io.sketchcube.spark.expression;

import io.sketchcube.function.Catalog;
import io.sketchcube.spark.interop.JavaExpression;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.TypeCheckResult;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** A call of a scalar function of the catalog. */
public final class SketchScalar extends JavaExpression implements SketchCall {
  private final String name;
  private transient @Nullable ScalarCall interpreted;

  public SketchScalar(String name, scala.collection.Seq<Expression> children) {
    super(children, name);
    this.name = name;
  }

  @Override
  public String prettyName() {
    return name;
  }

  @Override
  public TypeCheckResult checkInputDataTypes() {
    List<Expression> arguments = arguments();
    if (Catalog.get(name).keepsBitmaps()) {
      arguments.replaceAll(Tagged::bitmap);
    }
    return Calls.check(name, arguments);
  }

  @Override
  public DataType dataType() {
    return SparkTypes.toSpark(Catalog.get(name).resultType());
  }

  @Override
  public boolean nullable() {
    return Catalog.get(name).isNullable();
  }

  @Override
  public boolean foldable() {
    return arguments().stream().allMatch(Expression::foldable);
  }

  /** The driver may evaluate one expression on several threads. */
  @Override
  public synchronized @Nullable Object eval(InternalRow input) {
    if (interpreted == null) {
      interpreted = newCall();
    }
    return interpreted.interpret(input);
  }

  /** Called by generated code. */
  public ScalarCall newCall() {
    return new ScalarCall(name, arguments());
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    String self = context.addReferenceObj("function", this, SketchScalar.class.getName());
    String type = ScalarCall.class.getName();
    String call =
        context.addMutableState(type, "call", it -> it + " = " + self + ".newCall();", false, true);
    StringBuilder source = new StringBuilder();
    List<Expression> arguments = arguments();
    for (int i = 0; i < arguments.size(); i++) {
      Expression argument = arguments.get(i);
      ExprCode value = argument.genCode(context);
      String setter =
          CodeGenerator.isPrimitiveType(argument.dataType())
              ? "set" + CodeGenerator.primitiveTypeName(argument.dataType())
              : "update";
      String ifNull = call + ".row.setNullAt(" + i + ");";
      String otherwise = call + ".row." + setter + "(" + i + ", " + value.value() + ");";
      String store =
          String.format(
              "%s\nif (%s) {%s} else {%s}\n", value.code(), value.isNull(), ifNull, otherwise);
      source.append(
          ScalarCall.isConstant(argument)
              ? "if (" + call + ".isFirst()) {\n" + store + "}\n"
              : store);
    }
    return withCall(context, result, source, call + ".result()");
  }
}
