package io.sketchcube.spark.expression;

import static java.util.Objects.requireNonNull;

import io.sketchcube.SketchException;
import io.sketchcube.function.Aggregation;
import io.sketchcube.function.Catalog;
import io.sketchcube.function.SqlFunction;
import io.sketchcube.spark.interop.JavaAggregate;
import io.sketchcube.spark.interop.Scala;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.TypeCheckResult;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * A call of an aggregate function of the catalog. This is the form in which Spark's own operators
 * run it: in windows, in streams, and beside aggregates that our operator does not serve.
 */
public final class SketchAggregate extends JavaAggregate implements SketchCall {
  private final String name;
  private transient @Nullable Bound bound;

  public SketchAggregate(
      String name, scala.collection.Seq<Expression> children, int bufferOffset, int inputOffset) {
    super(children, bufferOffset, inputOffset);
    this.name = name;
  }

  @Override
  public List<Object> fields() {
    return Arrays.asList(name, children(), mutableAggBufferOffset(), inputAggBufferOffset());
  }

  /** PIVOT wraps every argument in {@code if(row matches, argument, NULL)}; constants must stay. */
  @Override
  @SuppressWarnings("ReferenceEquality") // It asks for the very object.
  protected JavaAggregate copy(
      scala.collection.Seq<Expression> newChildren, int bufferOffset, int inputOffset) {
    List<Expression> before = arguments();
    List<Expression> after = Scala.list(newChildren);
    for (int i = 0; i < after.size(); i++) {
      if (function().parameter(i).isConstant()
          && after.get(i) instanceof If
          && ((If) after.get(i)).trueValue() == before.get(i)) {
        after.set(i, before.get(i));
      }
    }
    return new SketchAggregate(name, Scala.seq(after), bufferOffset, inputOffset);
  }

  public SqlFunction function() {
    return Catalog.get(name);
  }

  /** The values of the constant parameters. */
  public List<Object> constants() {
    return Calls.bind(name, arguments());
  }

  /** The arguments that differ from row to row. They precede the constants. */
  public List<Expression> rowArguments() {
    List<Expression> arguments = arguments();
    int count = 0;
    while (count < arguments.size() && !function().parameter(count).isConstant()) {
      count++;
    }
    return arguments.subList(0, count);
  }

  @Override
  public String prettyName() {
    return name;
  }

  @Override
  public scala.collection.Iterator<Object> stringArgs() {
    return Scala.<Object>seq(arguments()).iterator();
  }

  @Override
  public TypeCheckResult checkInputDataTypes() {
    return Calls.check(name, arguments());
  }

  @Override
  public DataType dataType() {
    return SparkTypes.toSpark(function().resultType());
  }

  @Override
  public boolean nullable() {
    return false;
  }

  /** The result over no rows, which Spark needs where it turns a subquery into a join. */
  @Override
  public scala.Option<Literal> defaultResult() {
    return scala.Option.apply(new Literal(eval(createAggregationBuffer()), dataType()));
  }

  @Override
  public Object createAggregationBuffer() {
    return bound().aggregation.create();
  }

  @Override
  public Object update(Object state, InternalRow input) {
    Bound call = bound();
    try {
      call.aggregation.update(state, call.arguments(input));
      return state;
    } catch (SketchException e) {
      throw e.in(function().shownName());
    }
  }

  @Override
  public Object merge(Object state, Object other) {
    byte[] bytes = other instanceof byte[] ? (byte[]) other : serialize(other);
    try {
      bound().aggregation.merge(state, bytes, 0, bytes.length);
      return state;
    } catch (SketchException e) {
      throw e.in(function().shownName());
    }
  }

  @Override
  public Object eval(Object state) {
    try {
      return requireNonNull(SparkTypes.toCatalyst(bound().aggregation.finish(state)));
    } catch (SketchException e) {
      throw e.in(function().shownName());
    }
  }

  @Override
  public byte[] serialize(Object state) {
    try {
      return bound().aggregation.save(state);
    } catch (SketchException e) {
      throw e.in(function().shownName());
    }
  }

  /** Spark deserializes only in order to merge, and merging reads the bytes themselves. */
  @Override
  public Object deserialize(byte[] bytes) {
    return bytes;
  }

  private Bound bound() {
    if (bound == null) {
      bound = new Bound(this);
    }
    return bound;
  }

  private static final class Bound {
    final Aggregation<Object> aggregation;
    private final RowArguments arguments;

    /** None if all are columns, which are read in place. */
    private final Expression[] expressions;

    private final GenericInternalRow values;

    Bound(SketchAggregate call) {
      aggregation = call.function().newAggregation(call.constants());
      List<Expression> given = call.rowArguments();
      boolean inPlace = given.stream().allMatch(BoundReference.class::isInstance);
      expressions = inPlace ? new Expression[0] : given.toArray(new Expression[0]);
      values = new GenericInternalRow(expressions.length);
      int[] ordinals = new int[given.size()];
      Arrays.setAll(ordinals, i -> inPlace ? ((BoundReference) given.get(i)).ordinal() : i);
      arguments = new RowArguments(Calls.types(given), ordinals);
    }

    RowArguments arguments(InternalRow input) {
      for (int i = 0; i < expressions.length; i++) {
        values.update(i, expressions[i].eval(input));
      }
      return arguments.of(expressions.length == 0 ? input : values);
    }
  }
}
