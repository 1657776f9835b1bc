package io.sketchcube.spark;

import io.sketchcube.bitmap.BitmapBuilder;
import io.sketchcube.hll.Hll;
import io.sketchcube.hll.HllParts;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Encoder;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.expressions.Aggregator;
import org.jspecify.annotations.Nullable;

/**
 * Typed aggregators for {@code Dataset} programs. They give the bytes of the SQL functions, skip
 * nulls as those do, and need no extension.
 *
 * <pre>{@code
 * visits.groupByKey((MapFunction<Visit, String>) Visit::getItem, Encoders.STRING())
 *     .agg(SketchAggregators.<Visit>hllOfLongs(Visit::getUser, 14).toColumn());
 * }</pre>
 *
 * <p>Spark runs every typed aggregator in its own operator. With many groups, the {@code
 * SketchFunctions} are several times faster.
 */
public final class SketchAggregators {
  private SketchAggregators() {}

  /** {@code hll_build(value, precision)} over an integer of each record. */
  public static <T> Aggregator<T, Buffer, byte[]> hllOfLongs(
      MapFunction<T, @Nullable Long> value, int precision) {
    return new Typed<>(
        value, HllParts.checkPrecision(precision), (buffer, v) -> buffer.hll().add(v));
  }

  /** {@code hll_build(value, precision)} over a string of each record. */
  public static <T> Aggregator<T, Buffer, byte[]> hllOfStrings(
      MapFunction<T, @Nullable String> value, int precision) {
    return new Typed<>(
        value, HllParts.checkPrecision(precision), (buffer, v) -> buffer.hll().add(v));
  }

  /** {@code hll_union(sketch)} over a stored HLL of each record. */
  public static <T> Aggregator<T, Buffer, byte[]> hllUnion(
      MapFunction<T, byte @Nullable []> sketch) {
    return new Typed<>(sketch, Hll.MAX_PRECISION, Buffer::merge);
  }

  /** {@code rb_build(id)} over an id of each record. */
  public static <T> Aggregator<T, Buffer, byte[]> bitmapOfIds(MapFunction<T, @Nullable Long> id) {
    return new Typed<>(id, Buffer.BITMAP, (buffer, v) -> buffer.bitmap().add(v));
  }

  /** {@code rb_union(bitmap)} over a stored bitmap of each record. */
  public static <T> Aggregator<T, Buffer, byte[]> bitmapUnion(
      MapFunction<T, byte @Nullable []> bitmap) {
    return new Typed<>(bitmap, Buffer.BITMAP, Buffer::merge);
  }

  /** The state of one group. It is shuffled and checkpointed as the sketch's stored bytes. */
  public static final class Buffer implements Serializable {
    private static final long serialVersionUID = 1;

    /** Stands for a bitmap where an HLL has its precision. */
    private static final int BITMAP = 0;

    private final int precision;
    private transient Object sketch;

    private Buffer(int precision) {
      this.precision = precision;
      this.sketch = empty();
    }

    private Object empty() {
      return precision == BITMAP ? new BitmapBuilder() : new Hll(precision);
    }

    private Hll hll() {
      return (Hll) sketch;
    }

    private BitmapBuilder bitmap() {
      return (BitmapBuilder) sketch;
    }

    private void merge(byte[] bytes) {
      if (precision == BITMAP) {
        bitmap().merge(bytes);
      } else {
        hll().merge(bytes);
      }
    }

    private byte[] toBytes() {
      return precision == BITMAP ? bitmap().toBytes() : hll().toBytes();
    }

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.defaultWriteObject();
      out.writeObject(toBytes());
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      sketch = empty();
      merge((byte[]) in.readObject());
    }
  }

  private interface Adder<V> extends Serializable {
    void add(Buffer buffer, V value);
  }

  private static final class Typed<T, V> extends Aggregator<T, Buffer, byte[]> {
    private static final long serialVersionUID = 1;

    private final MapFunction<T, @Nullable V> field;
    private final int precision;
    private final Adder<V> adder;

    Typed(MapFunction<T, @Nullable V> field, int precision, Adder<V> adder) {
      this.field = field;
      this.precision = precision;
      this.adder = adder;
    }

    @Override
    public Buffer zero() {
      return new Buffer(precision);
    }

    @Override
    public Buffer reduce(Buffer buffer, T record) {
      V value;
      try {
        value = field.call(record);
      } catch (Exception e) {
        throw new IllegalStateException("cannot read the value to aggregate from " + record, e);
      }
      if (value != null) {
        adder.add(buffer, value);
      }
      return buffer;
    }

    @Override
    public Buffer merge(Buffer buffer, Buffer other) {
      buffer.merge(other.toBytes());
      return buffer;
    }

    @Override
    public byte[] finish(Buffer buffer) {
      return buffer.toBytes();
    }

    @Override
    public Encoder<Buffer> bufferEncoder() {
      return Encoders.javaSerialization(Buffer.class);
    }

    @Override
    public Encoder<byte[]> outputEncoder() {
      return Encoders.BINARY();
    }
  }
}
