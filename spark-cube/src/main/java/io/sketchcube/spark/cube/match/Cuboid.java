package io.sketchcube.spark.cube.match;

import static java.util.Objects.requireNonNull;

import io.sketchcube.spark.cube.definition.Definition;
import io.sketchcube.spark.cube.shape.Outcome;
import io.sketchcube.spark.cube.shape.Reason;
import io.sketchcube.spark.cube.shape.SignedZeros;
import io.sketchcube.spark.interop.Trees;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;

/** One cuboid of a definition, into whose columns expressions of the source are translated. */
public final class Cuboid {
  /** Its place among the definition's cuboids. */
  public final int number;

  private final Definition definition;
  private final Map<String, Attribute> standIns = new HashMap<>();

  Cuboid(Definition definition, int number) {
    this.definition = definition;
    this.number = number;
  }

  /** Stands for a stored column, until the cuboid's scan is known. */
  public Attribute stored(String name) {
    DataType type = requireNonNull(definition.columns.get(name));
    return standIns.computeIfAbsent(name, key -> Trees.attribute(name, type, true));
  }

  /** Whether an expression reads the source at all. */
  public boolean readsSource(Expression value) {
    return value.references().exists(definition.relation.outputSet()::contains);
  }

  /** The same as {@link #translate}, for a value that stale rows are grouped by. */
  Outcome<Expression> translateKey(Expression value) {
    return !readsSource(value) || value.references().subsetOf(definition.relation.outputSet())
        ? translate(value)
        : Reason.SHAPE.because("%s mixes grouping sets with the source's columns", value);
  }

  /** An expression of the source's columns as one of the {@link #stored} dimensions. */
  public Outcome<Expression> translate(Expression value) {
    Outcome.Objections objections = new Outcome.Objections();
    return objections.or(translate(value, true, true, objections));
  }

  private Expression translate(
      Expression value, boolean outermost, boolean signIgnored, Outcome.Objections objections) {
    for (String name : definition.cuboids.get(number)) {
      if (value.semanticEquals(definition.dimensions.get(name))) {
        if (!signIgnored && SignedZeros.isFloating(value)) {
          objections.add(
              Reason.SIGNED_ZERO,
              "the floating dimension %s is computed with, or compared with what may be a zero",
              name);
        }
        return stored(name);
      }
    }
    if (value instanceof Attribute && readsSource(value)) {
      objections.add(Reason.MISSING_DIMENSION, "%s is not a dimension", value);
    }
    boolean ignored = SignedZeros.ignoresSign(value, outermost);
    return value.mapChildren(part -> translate(part, false, ignored, objections));
  }
}
