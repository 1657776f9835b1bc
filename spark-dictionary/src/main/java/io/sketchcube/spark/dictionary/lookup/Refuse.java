package io.sketchcube.spark.dictionary.lookup;

import io.sketchcube.SketchException;
import io.sketchcube.spark.interop.InterpretedExpression;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.types.UTF8String;

/** Fails with a message around its argument's value, unless that is NULL. */
public final class Refuse extends InterpretedExpression {
  private final String before;
  private final String after;
  private final DataType type;

  public Refuse(
      String before, scala.collection.Seq<Expression> children, String after, DataType type) {
    super(children);
    this.before = before;
    this.after = after;
    this.type = type;
  }

  @Override
  public Object apply(Object value) {
    throw new SketchException(
        before
            + (value instanceof UTF8String ? SketchException.quote(value.toString()) : value)
            + after);
  }

  @Override
  public List<Object> fields() {
    return Arrays.asList(before, children(), after, type);
  }

  @Override
  protected Expression withChildren(scala.collection.Seq<Expression> newChildren) {
    return new Refuse(before, newChildren, after, type);
  }

  @Override
  public DataType dataType() {
    return type;
  }

  @Override
  public String toString() {
    return "refuse(" + child() + ")";
  }
}
