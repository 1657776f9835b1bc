package io.sketchcube.function;

import static java.util.Objects.requireNonNull;

import io.sketchcube.SketchException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The one declaration of a SQL function: its signature, its manual entry and its body. */
public final class SqlFunction {
  /** How an engine calls a function. */
  public enum Shape {
    SCALAR,
    AGGREGATE,
    TABLE
  }

  private final String name;
  private String shownName;
  private final SqlType resultType;
  private final List<Parameter> parameters;
  private Shape shape = Shape.SCALAR;
  private boolean nullable;
  private String description = "";
  private String example = "";
  private String exampleResult = "";
  private @Nullable String countedBy;
  private BiConsumer<List<SqlType>, List<Object>> rule = (types, constants) -> {};
  private @Nullable Supplier<Scalar> scalar;
  private @Nullable Supplier<Scalar> scalarCount;
  private boolean keepsBitmaps;
  private @Nullable Function<List<Object>, Aggregation<?>> aggregation;

  SqlFunction(String name, SqlType resultType, Parameter... parameters) {
    this.name = name;
    this.shownName = name;
    this.resultType = resultType;
    this.parameters = Collections.unmodifiableList(Arrays.asList(parameters));
  }

  SqlFunction describe(String text) {
    description = text;
    return this;
  }

  /** An example that runs in both engines, with its one column as the launcher prints it. */
  SqlFunction example(String query, String result) {
    example = query;
    exampleResult = result;
    return this;
  }

  SqlFunction mayReturnNull() {
    nullable = true;
    return this;
  }

  /** A rule across the arguments' types and the constants, which it may make more exact. */
  SqlFunction require(BiConsumer<List<SqlType>, List<Object>> check) {
    rule = check;
    return this;
  }

  SqlFunction scalar(Scalar body) {
    scalar = () -> body;
    return this;
  }

  /** A scalar whose bodies each read their bitmaps through {@link DecodedBitmap}. */
  SqlFunction scalarThatKeeps(Supplier<Scalar> bodies) {
    keepsBitmaps = true;
    scalar = bodies;
    return this;
  }

  /** Gives what another function would make of this scalar's result, without building that. */
  SqlFunction counted(String counter, Supplier<Scalar> bodies) {
    countedBy = counter;
    scalarCount = bodies;
    return this;
  }

  /** This function and its {@link #countedBy} in one. Its errors name this one. */
  SqlFunction counting() {
    SqlFunction fused =
        new SqlFunction(countingName(), SqlType.BIGINT, parameters.toArray(new Parameter[0]));
    fused.shownName = name;
    fused.rule = rule;
    return shape == Shape.AGGREGATE
        ? fused.aggregate(null, constants -> new Counting<>(newAggregation(constants)))
        : fused.scalarThatKeeps(requireNonNull(scalarCount));
  }

  /** The name under which the catalog has a function and its {@link #countedBy} in one. */
  public String countingName() {
    return "count_of_" + name;
  }

  /** The name that errors give, which is the one that the query has. */
  public String shownName() {
    return shownName;
  }

  SqlFunction table(Scalar body) {
    shape = Shape.TABLE;
    return scalar(body);
  }

  SqlFunction aggregate(@Nullable String counter, Function<List<Object>, Aggregation<?>> bodies) {
    shape = Shape.AGGREGATE;
    countedBy = counter;
    aggregation = bodies;
    return this;
  }

  public String name() {
    return name;
  }

  public Shape shape() {
    return shape;
  }

  public SqlType resultType() {
    return resultType;
  }

  public boolean isNullable() {
    return nullable;
  }

  /** Whether it gains from the {@linkplain Arguments#tag tags} of its BINARY arguments. */
  public boolean keepsBitmaps() {
    return keepsBitmaps;
  }

  public List<Parameter> parameters() {
    return parameters;
  }

  /** The parameter that takes the argument at a position. */
  public Parameter parameter(int index) {
    return parameters.get(Math.min(index, parameters.size() - 1));
  }

  public String description() {
    return description;
  }

  public String exampleQuery() {
    return example;
  }

  public String exampleResult() {
    return exampleResult;
  }

  /** The scalar function that counts the result, if that can be done without serializing it. */
  public @Nullable String countedBy() {
    return countedBy;
  }

  /** The call as the manual writes it, such as {@code hll_build(x [, p [, hash]])}. */
  public String signature() {
    StringBuilder text = new StringBuilder(name).append('(');
    StringBuilder closing = new StringBuilder();
    for (int i = 0; i < parameters.size(); i++) {
      Parameter parameter = parameters.get(i);
      text.append(parameter.isOptional() ? " [, " : i > 0 ? ", " : "").append(parameter.name());
      text.append(parameter.isRepeated() ? ", ..." : "");
      closing.append(parameter.isOptional() ? "]" : "");
    }
    return text.append(closing).append(')').toString();
  }

  /** Checks the number and the types of a call's arguments. */
  public void checkTypes(List<SqlType> types) {
    long least = parameters.stream().filter(parameter -> !parameter.isOptional()).count();
    if (types.size() < least
        || (types.size() > parameters.size() && !parameter(types.size()).isRepeated())) {
      throw new SketchException(
              "wrong number of arguments (" + types.size() + "). Call it as " + signature())
          .in(name);
    }
    try {
      for (int i = 0; i < types.size(); i++) {
        parameter(i).checkType(types.get(i));
      }
    } catch (SketchException e) {
      throw e.in(name);
    }
  }

  /**
   * Checks a call, and returns the values of its constant parameters in their order.
   *
   * @param known the arguments, of which only the constant ones are read
   */
  public List<Object> bind(List<SqlType> types, Arguments known) {
    checkTypes(types);
    try {
      List<Object> constants = new ArrayList<>();
      for (int i = 0; i < types.size(); i++) {
        Parameter parameter = parameter(i);
        if (parameter.isSetting() && known.isConstant(i)) {
          Object value = parameter.read(known, i, types.get(i));
          if (parameter.isConstant()) {
            constants.add(value);
          }
        } else if (parameter.isConstant()) {
          throw new SketchException(
              parameter.name() + " must be a constant. Write its value in the query, as a literal");
        }
      }
      rule.accept(types, constants);
      return constants;
    } catch (SketchException e) {
      throw e.in(name);
    }
  }

  /** A body for one thread. Its errors name this function. */
  public Scalar newScalar() {
    Scalar body = requireNonNull(scalar).get();
    int[] settings =
        IntStream.range(0, parameters.size()).filter(i -> parameter(i).isSetting()).toArray();
    return arguments -> {
      try {
        for (int i : settings) {
          if (i < arguments.count()) {
            parameter(i).checkNotNull(arguments, i);
          }
        }
        return body.apply(arguments);
      } catch (SketchException e) {
        throw e.in(shownName);
      }
    };
  }

  /** A body for one thread, from what {@link #bind} returned. The caller names its errors. */
  @SuppressWarnings("unchecked") // Engines only hand back states that the same body created.
  public Aggregation<Object> newAggregation(List<Object> constants) {
    return (Aggregation<Object>) requireNonNull(aggregation).apply(constants);
  }
}
