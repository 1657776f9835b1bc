package io.sketchcube.spark.expression;

import static java.util.Objects.requireNonNull;

import io.sketchcube.spark.interop.JavaGenerator;
import io.sketchcube.spark.interop.Scala;
import java.util.PrimitiveIterator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.TypeCheckResult;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A call of a table function of the catalog, which gives one BIGINT a row. */
public final class SketchGenerator extends JavaGenerator implements SketchCall {
  private final String name;
  private transient @Nullable ScalarCall call;

  public SketchGenerator(String name, scala.collection.Seq<Expression> children) {
    super(children, name);
    this.name = name;
  }

  @Override
  public String prettyName() {
    return name;
  }

  @Override
  public TypeCheckResult checkInputDataTypes() {
    return Calls.check(name, arguments());
  }

  @Override
  public StructType elementSchema() {
    return new StructType().add("id", DataTypes.LongType, false);
  }

  @Override
  public synchronized scala.collection.Iterator<InternalRow> eval(InternalRow input) {
    if (call == null) {
      call = new ScalarCall(name, arguments());
    }
    PrimitiveIterator.OfLong ids = (PrimitiveIterator.OfLong) requireNonNull(call.interpret(input));
    return Scala.iterator(ids).map(id -> new GenericInternalRow(new Object[] {id}));
  }
}
