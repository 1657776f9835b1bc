package io.sketchcube.spark.expression;

import io.sketchcube.function.DecodedBitmap;
import io.sketchcube.spark.interop.InterpretedExpression;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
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
 * Puts a bitmap in a struct, with a tag that no other has. Spark copies a BINARY for each row that
 * a join makes of it, but only points at a struct.
 *
 * <p>Tags differ from run to run, yet no result depends on them. Declared as nondeterministic, this
 * would keep Spark from pruning partitions beneath it.
 */
public final class Tagged extends InterpretedExpression {
  private static final int BYTES = 2;

  private static final StructType TYPE =
      new StructType()
          .add("sketchcube origin", DataTypes.LongType, false)
          .add("sketchcube serial", DataTypes.LongType, false)
          .add("bitmap", DataTypes.BinaryType, false);

  /** Random for each JVM. Its first half is never 0, which stands for no tag. */
  private static final UUID FIRST = UUID.randomUUID();

  private static final AtomicLong SERIAL = new AtomicLong(FIRST.getLeastSignificantBits());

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
    return new GenericInternalRow(
        ((byte[]) bytes).length < DecodedBitmap.MIN_KEPT_BYTES
            ? new Object[] {0L, 0L, bytes}
            : new Object[] {FIRST.getMostSignificantBits(), SERIAL.getAndIncrement(), bytes});
  }
}
