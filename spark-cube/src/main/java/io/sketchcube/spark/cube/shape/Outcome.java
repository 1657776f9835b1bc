package io.sketchcube.spark.cube.shape;

import static java.util.Objects.requireNonNull;

import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Trees;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.jspecify.annotations.Nullable;

/** The result of a step, or else the reason why the step declined. */
public final class Outcome<T> {
  private final @Nullable T result;
  private final @Nullable Reason reason;
  private final String template;
  private final Object[] values;

  Outcome(@Nullable T result, @Nullable Reason reason, String template, Object... values) {
    this.result = result;
    this.reason = reason;
    this.template = template;
    this.values = values;
  }

  public static <T> Outcome<T> of(T result) {
    return new Outcome<>(result, null, "");
  }

  public boolean isDeclined() {
    return reason != null;
  }

  public T get() {
    return requireNonNull(result, this::explanation);
  }

  public Reason reason() {
    return requireNonNull(reason);
  }

  /** What a user is told of a decline. */
  public String explanation() {
    Stream<Object> shown =
        Stream.of(values)
            .map(value -> value instanceof Expression ? sql((Expression) value) : value);
    return String.format(Locale.ROOT, template, shown.toArray());
  }

  /** An expression as a user would write it. */
  public static String sql(Expression value) {
    return Trees.replace(value, AttributeReference.class, it -> it.withQualifier(Scala.seqOf()))
        .sql();
  }

  /** The next step's outcome, unless this one has declined. */
  public <U> Outcome<U> then(Function<T, Outcome<U>> step) {
    return reason == null ? step.apply(get()) : reason.because(template, values);
  }

  public <U> Outcome<U> map(Function<T, U> step) {
    return then(found -> of(step.apply(found)));
  }

  /** Keeps the first reason to decline that a walk over a plan meets, so that it need not stop. */
  public static final class Objections {
    private Outcome<?> first = of("none");

    public void add(Reason reason, String template, Object... values) {
      add(reason.because(template, values));
    }

    public void add(Outcome<?> outcome) {
      first = first.isDeclined() ? first : outcome;
    }

    /** The result, unless there was an objection. */
    public <T> Outcome<T> or(T result) {
      return first.map(none -> result);
    }
  }
}
