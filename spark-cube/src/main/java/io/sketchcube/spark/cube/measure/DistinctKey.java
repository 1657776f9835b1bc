package io.sketchcube.spark.cube.measure;

import static java.util.stream.Collectors.toList;

import io.sketchcube.hash.HashScheme;
import io.sketchcube.hash.ValueHasher;
import io.sketchcube.spark.expression.RowArguments;
import io.sketchcube.spark.interop.InterpretedExpression;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Trees;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.CreateStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * A STRUCT as a dictionary key, equal exactly where {@code COUNT(DISTINCT)} takes the values for
 * equal. It is the base64 of the bytes that an HLL would hash.
 */
public final class DistinctKey extends InterpretedExpression {
  private transient @Nullable RowArguments reader;
  private transient @Nullable ValueHasher hasher;

  public DistinctKey(scala.collection.Seq<Expression> children) {
    super(DataTypes.StringType, children);
  }

  /** NULL if any value is, as COUNT(DISTINCT a, b) skips such rows. */
  static Expression of(List<Expression> values) {
    Expression anyNull = Trees.reduce(values.stream().map(IsNull::new).collect(toList()), Or::new);

    Expression key = new DistinctKey(Scala.seqOf(CreateStruct.apply(Scala.seq(values))));
    return new If(anyNull, Trees.nullOf(DataTypes.StringType), key);
  }

  @Override
  public synchronized Object apply(Object struct) {
    if (reader == null || hasher == null) {
      reader = new RowArguments(Collections.singletonList(child().dataType()), new int[1]);
      hasher = new ValueHasher(HashScheme.REDIS);
    }
    reader.of(new GenericInternalRow(new Object[] {struct})).hash(0, hasher);
    return UTF8String.fromBytes(Base64.getEncoder().encode(hasher.structBytes()));
  }
}
