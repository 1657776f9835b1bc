package io.sketchcube.spark.distinct;

import static java.util.Objects.requireNonNull;

import io.sketchcube.spark.aggregate.OrdinaryBuffers;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Trees;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecificInternalRow;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** One DISTINCT aggregate's buffer for each group, filled from entries that have no repeats. */
interface Tally {
  static Tally of(AggregateFunction function, Lanes lanes, int groups) {
    long bits = lanes.ofCondition(Counting.condition(function));
    return function instanceof Count
        ? new Counts(bits, groups)
        : new Sums((DeclarativeAggregate) function, bits, groups);
  }

  void add(Entries entries, long[] page, int end);

  /** A group's buffer, valid until the next call. */
  InternalRow buffer(int group);

  /** For {@code count}. */
  final class Counts implements Tally {
    private final long bits;
    private final long[] counts;
    private final InternalRow buffer =
        new SpecificInternalRow(Scala.<DataType>seqOf(DataTypes.LongType));

    Counts(long bits, int groups) {
      this.bits = bits;
      this.counts = new long[groups];
    }

    @Override
    public void add(Entries entries, long[] page, int end) {
      for (int at = Entries.FIRST; at < end; at += entries.size(page, at)) {
        counts[(int) page[at]] += Long.bitCount(page[at + 1] & bits);
      }
    }

    @Override
    public InternalRow buffer(int group) {
      buffer.setLong(0, counts[group]);
      return buffer;
    }
  }

  /** For {@code sum} and {@code avg}, which Spark's own expressions compute. */
  final class Sums implements Tally {
    private final long bits;
    private final DataType type;
    private final WordType wordType;
    private final OrdinaryBuffers buffers;
    private final InternalRow argument = new GenericInternalRow(1);

    Sums(DeclarativeAggregate function, long bits, int groups) {
      this.bits = bits;
      type = function.children().head().dataType();
      wordType = requireNonNull(WordType.of(type));
      Attribute value = Trees.attribute("value", type, true);
      DeclarativeAggregate ofValue = (DeclarativeAggregate) function.mapChildren(argument -> value);
      buffers = new OrdinaryBuffers(Arrays.asList(ofValue), false, Arrays.asList(value));
      IntStream.range(0, groups).forEach(buffers::addGroup);
    }

    @Override
    public void add(Entries entries, long[] page, int end) {
      for (int at = Entries.FIRST; at < end; at += entries.size(page, at)) {
        for (long rest = page[at + 1] & bits; rest != 0; rest &= rest - 1) {
          argument.update(0, wordType.value(entries.lanes.firstNumber(page[at + 2], rest), type));
          buffers.add((int) page[at], argument);
        }
      }
    }

    @Override
    public InternalRow buffer(int group) {
      return buffers.buffer(group);
    }
  }
}
