package io.sketchcube.spark.expression;

import io.sketchcube.format.Slice;
import io.sketchcube.function.Arguments;
import io.sketchcube.hash.ValueHasher;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** A function's arguments as columns of a Spark row, or the elements of a Spark array. */
public final class RowArguments implements Arguments {
  private final ValueReader[] readers;
  private final int[] ordinals;
  private final boolean[] constant;
  private final boolean[] tagged;
  private SpecializedGetters row = InternalRow.empty();

  /** Reads the given columns of the rows that are {@linkplain #of set} later. */
  public RowArguments(List<DataType> types, int[] ordinals) {
    this(types, ordinals, new boolean[ordinals.length]);
  }

  /** Reads rows that hold the arguments alone, in order. */
  RowArguments(List<DataType> types, boolean[] constant) {
    this(types, IntStream.range(0, constant.length).toArray(), constant);
  }

  private RowArguments(List<DataType> types, int[] ordinals, boolean[] constant) {
    this.readers = types.stream().map(ValueReader::new).toArray(ValueReader[]::new);
    this.ordinals = ordinals;
    this.constant = constant;
    this.tagged = new boolean[ordinals.length];
    for (int i = 0; i < tagged.length; i++) {
      tagged[i] = Tagged.is(types.get(i));
    }
  }

  @SuppressWarnings("ReferenceEquality") // It asks for the very object.
  public RowArguments of(InternalRow next) {
    if (row != next) { // Spark reuses its rows, and storing a reference costs a write barrier.
      row = next;
    }
    return this;
  }

  @Override
  public int count() {
    return readers.length;
  }

  @Override
  public boolean isNull(int index) {
    return row.isNullAt(ordinals[index]);
  }

  @Override
  public boolean isConstant(int index) {
    return constant[index];
  }

  @Override
  public boolean isText(int index) {
    return readers[index].isText();
  }

  @Override
  public Slice bytes(int index) {
    return tagged[index]
        ? Slice.of(Tagged.bitmap(row, ordinals[index]))
        : readers[index].bytes(row, ordinals[index]);
  }

  @Override
  public @Nullable Object tag(int index) {
    return tagged[index] ? Tagged.tag(row, ordinals[index]) : null;
  }

  @Override
  public long integer(int index) {
    return readers[index].integer(row, ordinals[index]);
  }

  @Override
  public double number(int index) {
    return readers[index].number(row, ordinals[index]);
  }

  @Override
  public void hash(int index, ValueHasher hasher) {
    readers[index].hash(row, ordinals[index], hasher);
  }

  @Override
  public Arguments elements(int index) {
    return new Elements(row.getArray(ordinals[index]), readers[index].element());
  }

  private static final class Elements implements Arguments {
    private final ArrayData array;
    private final ValueReader reader;

    Elements(ArrayData array, ValueReader reader) {
      this.array = array;
      this.reader = reader;
    }

    @Override
    public int count() {
      return array.numElements();
    }

    @Override
    public boolean isNull(int index) {
      return array.isNullAt(index);
    }

    @Override
    public boolean isText(int index) {
      return reader.isText();
    }

    @Override
    public Slice bytes(int index) {
      return reader.bytes(array, index);
    }

    @Override
    public long integer(int index) {
      return reader.integer(array, index);
    }

    @Override
    public double number(int index) {
      return reader.number(array, index);
    }

    @Override
    public void hash(int index, ValueHasher hasher) {
      reader.hash(array, index, hasher);
    }

    @Override
    public Arguments elements(int index) {
      return new Elements(array.getArray(index), reader.element());
    }
  }
}
