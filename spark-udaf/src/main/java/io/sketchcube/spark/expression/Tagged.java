package io.sketchcube.spark.expression;

import io.sketchcube.spark.interop.InterpretedExpression;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.UUID;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Puts a bitmap in a struct, with a digest of its bytes as its tag. Spark copies a BINARY for each
 * row that a join makes of it, but only points at a struct.
 *
 * <p>A serial number would be cheaper, but a retried task must shuffle the same bytes again.
 */
public final class Tagged extends InterpretedExpression {
  private static final int BYTES = 2;

  private static final StructType TYPE =
      new StructType()
          .add("sketchcube tag", DataTypes.LongType, false)
          .add("rest of the tag", DataTypes.LongType, false)
          .add("bitmap", DataTypes.BinaryType, false);

  /** Copying and comparing a smaller one costs a row little. */
  private static final int MIN_TAGGED_BYTES = 4 << 10;

  public Tagged(scala.collection.Seq<Expression> children) {
    super(TYPE, children);
  }

  static boolean is(DataType type) {
    return TYPE.equals(type);
  }

  /** The bitmap of a value that may be tagged. */
  static Expression bitmap(Expression value) {
    return is(value.dataType()) ? new GetStructField(value, BYTES, scala.Option.empty()) : value;
  }

  static byte[] bitmap(SpecializedGetters row, int ordinal) {
    return row.getStruct(ordinal, BYTES + 1).getBinary(BYTES);
  }

  static @Nullable Object tag(SpecializedGetters row, int ordinal) {
    InternalRow tagged = row.getStruct(ordinal, BYTES + 1);
    return tagged.getLong(0) == 0 ? null : new UUID(tagged.getLong(0), tagged.getLong(1));
  }

  @Override
  public Object apply(Object bytes) {
    if (((byte[]) bytes).length < MIN_TAGGED_BYTES) {
      return new GenericInternalRow(new Object[] {0L, 0L, bytes});
    }
    try {
      ByteBuffer digest =
          ByteBuffer.wrap(MessageDigest.getInstance("SHA-256").digest((byte[]) bytes));
      // 0 stands for no tag.
      return new GenericInternalRow(new Object[] {digest.getLong() | 1, digest.getLong(), bytes});
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JVM has SHA-256", e);
    }
  }
}
