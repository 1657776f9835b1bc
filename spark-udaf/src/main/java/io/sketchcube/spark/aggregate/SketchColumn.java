package io.sketchcube.spark.aggregate;

import static java.util.stream.Collectors.toList;

import io.sketchcube.SketchException;
import io.sketchcube.format.Slice;
import io.sketchcube.function.Aggregation;
import io.sketchcube.function.NumberInput;
import io.sketchcube.spark.expression.RowArguments;
import io.sketchcube.spark.expression.SketchAggregate;
import io.sketchcube.spark.expression.SparkTypes;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.jspecify.annotations.Nullable;

/** One sketch aggregate for all groups: their states, and the rows that wait for those. */
final class SketchColumn {
  /** A larger sketch is merged at once: reaching its group is cheap beside that. */
  private static final int MAX_WAITING_SKETCH = 256;

  /** The rows that may wait in each backlog, however many of those there are. */
  private static final int MIN_LIMIT = 16 * Backlog.GROUPS;

  /** The states that are read ahead together, so that their cache misses overlap. */
  private static final int LOOKAHEAD = 16;

  /** What a group puts out. */
  enum Output {
    PARTIAL,
    RESULT,
    COUNT
  }

  private final String name;
  private final Aggregation<Object> aggregation;
  private final RowArguments arguments;

  // A function has at most one of these two.
  private final Backlog.@Nullable SketchInput sketches;
  private final @Nullable NumberInput<Object> numbers;

  private final int backlogLimit;

  /** The function's first argument, if that is an INT or a BIGINT. */
  private final @Nullable BoundReference integers;

  private final int[] otherOrdinals;
  private final long[] step = new long[BatchRows.STEP];
  private final int[] stepGroups = new int[BatchRows.STEP];

  private Backlog[] backlogs = new Backlog[0];
  private long[] spare = new long[0];

  /** Null for a group whose rows all wait. */
  private @Nullable Object[] states = new Object[0];

  private int groups;

  /** Reads the function's arguments from the given columns, or else a partial result from one. */
  @SuppressWarnings("unchecked") // An aggregation takes numbers into its own states.
  SketchColumn(
      SketchAggregate function,
      boolean ofPartials,
      List<BoundReference> columns,
      int backlogLimit) {
    this.name = function.prettyName();
    this.aggregation = function.function().newAggregation(function.constants());
    this.sketches =
        ofPartials ? aggregation::merge : aggregation.takesSketches() ? aggregation::add : null;
    this.numbers =
        sketches == null && aggregation instanceof NumberInput
            ? (NumberInput<Object>) aggregation
            : null;
    DataType type = columns.get(0).dataType();
    boolean isInteger = type.equals(DataTypes.LongType) || type.equals(DataTypes.IntegerType);
    this.integers = isInteger ? columns.get(0) : null;
    this.otherOrdinals = columns.stream().skip(1).mapToInt(BoundReference::ordinal).toArray();
    this.backlogLimit = backlogLimit;
    this.arguments =
        new RowArguments(
            columns.stream().map(BoundReference::dataType).collect(toList()),
            columns.stream().mapToInt(BoundReference::ordinal).toArray());
  }

  /** Adds the next group, and returns the heap that it takes. */
  long addGroup() {
    if (groups == states.length) {
      states = Arrays.copyOf(states, Math.max(16, 2 * groups));
    }
    if (groups++ % Backlog.GROUPS == 0) {
      backlogs = Arrays.copyOf(backlogs, backlogs.length + 1);
      backlogs[backlogs.length - 1] = new Backlog();
    }
    return 16;
  }

  /** Adds a row to a group, perhaps later, and returns by how much the heap grew. */
  long add(int group, InternalRow row) {
    RowArguments values = arguments.of(row);
    if (values.isNull(0)) {
      return 0;
    }
    try {
      if (numbers != null && numbers.isNumber(values)) {
        return add(group, numbers.number(values));
      }
      if (sketches != null) {
        return add(group, values.bytes(0), sketches);
      }
      long created = states[group] == null ? aggregation.heapBytes(state(group)) : 0;
      return created + aggregation.update(state(group), values);
    } catch (SketchException e) {
      throw e.in(name);
    }
  }

  /** The same for some rows of a batch, given their groups. */
  long addAll(int[] rowGroups, BatchRows batch, int from, int count) {
    long growth = 0;
    if (numbers == null || integers == null || !differOnlyInIntegers(numbers, batch, from)) {
      for (int i = 0; i < count; i++) {
        growth += add(rowGroups[i], batch.row(from + i));
      }
      return growth;
    }
    ColumnVector column = batch.column(integers.ordinal());
    boolean wide = integers.dataType().equals(DataTypes.LongType);
    if (!batch.hasNull(column, from, count)) {
      batch.readIntegers(column, wide, from, count, step);
      return addStep(numbers, rowGroups, count);
    }
    int[] at = batch.positions();
    int kept = 0;
    for (int i = 0; i < count; i++) {
      if (!column.isNullAt(at[from + i])) {
        stepGroups[kept] = rowGroups[i];
        step[kept++] = wide ? column.getLong(at[from + i]) : column.getInt(at[from + i]);
      }
    }
    return addStep(numbers, stepGroups, kept);
  }

  private long addStep(NumberInput<Object> input, int[] rowGroups, int count) {
    long growth = 0;
    try {
      input.numbersOfIntegers(step, count);
      if (backlogs.length > 1) {
        for (int i = 0; i < count; i++) {
          growth += add(rowGroups[i], step[i]);
        }
        return growth;
      }
      for (int done = 0; done < count; done += backlogs[0].addSome(rowGroups, step, done, count)) {
        growth += backlogs[0].isFull() ? makeRoom(0, 0) : 0;
      }
      return growth;
    } catch (SketchException e) {
      throw e.in(name);
    }
  }

  private boolean differOnlyInIntegers(NumberInput<Object> input, BatchRows batch, int row) {
    for (int ordinal : otherOrdinals) {
      ColumnVector other = batch.column(ordinal);
      if (!(other instanceof ConstantColumnVector)
          || !other.dataType().equals(DataTypes.LongType)
          || other.hasNull()) {
        return false;
      }
    }
    return otherOrdinals.length == 0 || input.isNumber(arguments.of(batch.row(row)));
  }

  private long add(int group, long number) {
    Backlog backlog = backlogs[group >> Backlog.GROUP_BITS];
    long growth = backlog.isFull() ? makeRoom(group >> Backlog.GROUP_BITS, 0) : 0;
    backlog.add(group, number);
    return growth;
  }

  private long add(int group, Slice sketch, Backlog.SketchInput input) {
    int length = sketch.length();
    if (length == 0 || length > MAX_WAITING_SKETCH) {
      long before = heapBytes(group);
      input.add(state(group), sketch.array(), sketch.offset(), length);
      return heapBytes(group) - before;
    }
    Backlog backlog = backlogs[group >> Backlog.GROUP_BITS];
    long growth = backlog.hasRoomFor(sketch) ? 0 : makeRoom(group >> Backlog.GROUP_BITS, length);
    backlog.add(group, sketch);
    return growth;
  }

  /** Enlarges a backlog or applies its rows, and returns by how much the heap grew. */
  private long makeRoom(int index, int bytes) {
    Backlog backlog = backlogs[index];
    // A few groups gain nothing from a backlog that is larger than the cache.
    int limit = Math.min(4096 * groupsOf(index), Math.max(MIN_LIMIT, backlogLimit / (1 + index)));
    long growth = -backlog.heapBytes();
    while (!backlog.grow(limit, bytes)) {
      growth += sort(index) + drain(index);
    }
    return growth + backlog.heapBytes();
  }

  private int groupsOf(int index) {
    return Math.min(Backlog.GROUPS, groups - index * Backlog.GROUPS);
  }

  private long sort(int index) {
    int before = spare.length;
    if (before < backlogs[index].size()) {
      spare = new long[backlogs[index].size()];
    }
    backlogs[index].sort(groupsOf(index), spare);
    return 8L * (spare.length - before);
  }

  private long drain(int index) {
    Backlog backlog = backlogs[index];
    long growth = 0;
    int end = index * Backlog.GROUPS + groupsOf(index);
    for (int first = index * Backlog.GROUPS; first < end; first += LOOKAHEAD) {
      int last = Math.min(end, first + LOOKAHEAD);
      for (int group = first; group < last; group++) {
        growth -= backlog.has(group) ? heapBytes(group) : 0;
      }
      for (int group = first; group < last; group++) {
        if (backlog.has(group)) {
          pass(backlog, group, state(group));
          growth += heapBytes(group);
        }
      }
    }
    backlog.clear();
    return growth;
  }

  private void pass(Backlog backlog, int group, Object state) {
    if (numbers != null) {
      backlog.passNumbers(group, numbers, state);
    } else if (sketches != null) {
      backlog.passSketches(group, sketches, state);
    }
  }

  private Object state(int group) {
    Object state = states[group];
    if (state == null) {
      state = aggregation.create();
      states[group] = state;
    }
    return state;
  }

  private long heapBytes(int group) {
    Object state = states[group];
    return state == null ? 0 : aggregation.heapBytes(state);
  }

  /** Returns a group's output, and lets its state go. No row may be added from here on. */
  @Nullable Object take(int group, Output output) {
    Backlog backlog = backlogs[group >> Backlog.GROUP_BITS];
    if (!backlog.isSorted()) {
      sort(group >> Backlog.GROUP_BITS);
    }
    Object held = states[group];
    states[group] = null;
    Object state = held == null ? aggregation.createRoomy() : held;
    try {
      if (backlog.has(group)) {
        pass(backlog, group, state);
      }
      if (output == Output.COUNT) {
        return aggregation.count(state);
      }
      return output == Output.PARTIAL
          ? aggregation.save(state)
          : SparkTypes.toCatalyst(aggregation.finish(state));
    } catch (SketchException e) {
      throw e.in(name);
    }
  }

  void clear() {
    states = new Object[0];
    groups = 0;
    backlogs = new Backlog[0];
    spare = new long[0];
  }
}
