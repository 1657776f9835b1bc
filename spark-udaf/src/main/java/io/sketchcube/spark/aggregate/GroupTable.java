package io.sketchcube.spark.aggregate;

import static java.util.stream.Collectors.toList;

import io.sketchcube.spark.expression.SketchAggregate;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Trees;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** The groups that a task holds in memory, each with the state of every aggregate. */
public final class GroupTable implements Table {
  /** A partial table of this many groups is due if nearly every row has made a new one. */
  private static final int TRIAL_GROUPS = 1 << 16;

  /** What a table takes in and puts out. */
  public enum Side {
    /** From rows to partial results. */
    PARTIAL,
    /** From partial results to fewer of them. */
    MERGE,
    /** From partial results to results. */
    FINAL
  }

  /** What the driver tells a task about its aggregation. */
  public static final class Layout implements Serializable {
    final Side side;
    final List<Attribute> input;
    final List<Attribute> keys;
    final List<AggregateFunction> functions;
    final List<Attribute> results;

    public Layout(
        Side side,
        List<Attribute> input,
        List<Attribute> keys,
        List<AggregateFunction> functions,
        List<Attribute> results) {
      this.side = side;
      this.input = input;
      this.keys = keys;
      this.functions = functions;
      this.results = results;
    }
  }

  private final Layout layout;
  private final KeyIndex index;
  private final @Nullable OrdinaryBuffers buffers;
  private final SketchColumn[] sketches;
  private final List<Attribute> partialRow;
  private final int[] stepGroups = new int[BatchRows.STEP];
  private int level;
  private int groups;
  private long stateBytes;
  private long indexBytes;

  public GroupTable(Layout layout) {
    this.layout = layout;
    boolean merging = layout.side != Side.PARTIAL;
    List<DeclarativeAggregate> ordinary = only(DeclarativeAggregate.class, layout.functions);
    List<SketchAggregate> ours = only(SketchAggregate.class, layout.functions);
    partialRow = new ArrayList<>(layout.keys);
    partialRow.addAll(partialColumns(layout.functions));
    int firstSketch = partialRow.size() - ours.size();

    index = KeyIndex.of(bind(layout.keys, merging ? partialRow : layout.input));
    List<Attribute> othersBuffers = new ArrayList<>(layout.keys);
    othersBuffers.addAll(
        OrdinaryBuffers.flatten(ordinary, DeclarativeAggregate::inputAggBufferAttributes));
    buffers =
        ordinary.isEmpty()
            ? null
            : new OrdinaryBuffers(ordinary, merging, merging ? othersBuffers : layout.input);
    sketches = new SketchColumn[ours.size()];
    for (int i = 0; i < sketches.length; i++) {
      List<BoundReference> columns =
          !merging
              ? bind(ours.get(i).rowArguments(), layout.input)
              : Collections.singletonList(
                  new BoundReference(firstSketch + i, DataTypes.BinaryType, false));
      sketches[i] = new SketchColumn(ours.get(i), merging, columns, (1 << 20) / sketches.length);
    }
  }

  /** The columns of a partial row that follow its keys. */
  public static List<Attribute> partialColumns(List<AggregateFunction> functions) {
    List<Attribute> columns =
        new ArrayList<>(
            OrdinaryBuffers.flatten(
                only(DeclarativeAggregate.class, functions),
                DeclarativeAggregate::aggBufferAttributes));
    only(SketchAggregate.class, functions)
        .forEach(function -> columns.add(Trees.attribute("sketch", DataTypes.BinaryType, true)));
    return columns;
  }

  /** Those columns for a group that has had no row. */
  public static InternalRow emptyPartial(List<AggregateFunction> functions) {
    Object[] values = new Object[partialColumns(functions).size()];
    List<Expression> initial =
        OrdinaryBuffers.flatten(
            only(DeclarativeAggregate.class, functions), DeclarativeAggregate::initialValues);
    for (int i = 0; i < initial.size(); i++) {
      values[i] = initial.get(i).eval(InternalRow.empty());
    }
    return new GenericInternalRow(values);
  }

  /** Takes each group, once, as a partial row from the given column on. No row may follow. */
  public IntFunction<UnsafeRow> partials(int firstColumn) {
    return new Projection(
        partialRow.subList(firstColumn, partialRow.size()),
        partialRow,
        Collections.nCopies(sketches.length, SketchColumn.Output.PARTIAL));
  }

  private IntFunction<UnsafeRow> results() {
    List<Attribute> schema =
        new ArrayList<>(partialRow.subList(0, partialRow.size() - sketches.length));
    List<Expression> values = new ArrayList<>(layout.keys);
    List<SketchColumn.Output> outputs = new ArrayList<>();
    for (int i = 0; i < layout.functions.size(); i++) {
      AggregateFunction function = layout.functions.get(i);
      Attribute result = layout.results.get(i);
      if (function instanceof DeclarativeAggregate) {
        values.add(((DeclarativeAggregate) function).evaluateExpression());
      } else {
        schema.add(result);
        values.add(result);
        outputs.add(
            result.dataType().equals(DataTypes.LongType)
                ? SketchColumn.Output.COUNT
                : SketchColumn.Output.RESULT);
      }
    }
    return new Projection(values, schema, outputs);
  }

  private static <T> List<T> only(Class<T> type, List<AggregateFunction> functions) {
    return functions.stream().filter(type::isInstance).map(type::cast).collect(toList());
  }

  /** Finds columns in the rows to come. */
  public static List<BoundReference> bind(List<? extends Expression> columns, List<Attribute> row) {
    return columns.stream().map(column -> bind(column, row)).collect(toList());
  }

  public static BoundReference bind(Expression column, List<Attribute> row) {
    int ordinal = 0;
    while (!row.get(ordinal).exprId().equals(((Attribute) column).exprId())) {
      ordinal++;
    }
    return new BoundReference(ordinal, column.dataType(), true);
  }

  public KeyIndex index() {
    return index;
  }

  @Override
  public boolean isPartial() {
    return layout.side != Side.FINAL;
  }

  @Override
  public long heapBytes() {
    return stateBytes + indexBytes;
  }

  @Override
  public boolean isDue(long rows) {
    return groups >= TRIAL_GROUPS && groups > rows - rows / 32;
  }

  @Override
  public boolean isIndivisible() {
    return groups <= 1;
  }

  @Override
  public int addNext(Iterator<InternalRow> rows) {
    if (rows instanceof BatchRows) {
      return addStep((BatchRows) rows, stepGroups);
    }
    add(rows.next());
    return 1;
  }

  /** Adds a row, and returns its group. */
  public int add(InternalRow row) {
    int group = find(row);
    long grown = buffers == null ? 0 : buffers.add(group, row);
    for (SketchColumn sketch : sketches) {
      grown += sketch.add(group, row);
    }
    stateBytes += grown;
    return group;
  }

  /** Adds the next step of a batch, and returns its number of rows, whose groups it notes. */
  public int addStep(BatchRows batch, int[] rowGroups) {
    int from = batch.nextRow();
    int count = batch.step();
    index.findOrAddAll(batch, from, count, rowGroups);
    while (groups < index.size) {
      addGroup();
    }
    for (int i = 0; buffers != null && i < count; i++) {
      stateBytes += buffers.add(rowGroups[i], batch.row(from + i));
    }
    for (SketchColumn sketch : sketches) {
      stateBytes += sketch.addAll(rowGroups, batch, from, count);
    }
    return count;
  }

  /** The group of a row's key, which is created if it is new. */
  private int find(InternalRow row) {
    int group = index.findOrAdd(row);
    if (group == groups) {
      addGroup();
    }
    return group;
  }

  private void addGroup() {
    stateBytes += buffers == null ? 0 : buffers.addGroup(groups);
    for (SketchColumn sketch : sketches) {
      stateBytes += sketch.addGroup();
    }
    indexBytes = index.heapBytes();
    groups++;
  }

  @Override
  public void split(Parts parts) {
    IntFunction<UnsafeRow> partials = partials(0);
    for (int group = 0; group < groups; group++) {
      // The index places keys by the top bits of their hash, so these must be others.
      long hash = KeyIndex.mix(index.hash(group) + level) >>> 32;
      parts.write((int) ((hash * FAN_OUT) >>> 32), partials.apply(group));
    }
  }

  /**
   * With no keys even the partial side has a row. Adaptive execution takes the number of its rows
   * for a bound on those of the result.
   */
  @Override
  public Output output() {
    if (layout.keys.isEmpty()) {
      find(InternalRow.empty());
    }
    return new Output() {
      private @Nullable IntFunction<UnsafeRow> rows;
      private int next;

      @Override
      public boolean hasNext() {
        return next < groups;
      }

      @Override
      public UnsafeRow next() {
        if (rows == null) {
          rows = isPartial() ? partials(0) : results();
        }
        return rows.apply(next++);
      }

      @Override
      public void leaveLastRow() {
        rows = null;
      }
    };
  }

  @Override
  public void clear(int newLevel) {
    level = newLevel;
    index.clear();
    if (buffers != null) {
      buffers.clear();
    }
    Arrays.stream(sketches).forEach(SketchColumn::clear);
    groups = 0;
    stateBytes = 0;
    indexBytes = 0;
  }

  /** Makes a row from a group's key, its ordinary buffers and its sketches, in that order. */
  private final class Projection implements IntFunction<UnsafeRow> {
    private final UnsafeProjection projection;
    private final SketchColumn.Output[] outputs;
    private final GenericInternalRow values;
    private final JoinedRow whole = new JoinedRow();
    private final JoinedRow states = new JoinedRow();

    Projection(
        List<? extends Expression> expressions,
        List<Attribute> schema,
        List<SketchColumn.Output> outputs) {
      this.projection =
          UnsafeProjection.create(Scala.<Expression>seq(expressions), Scala.seq(schema));
      this.outputs = outputs.toArray(new SketchColumn.Output[0]);
      this.values = new GenericInternalRow(outputs.size());
    }

    @Override
    public UnsafeRow apply(int group) {
      for (int i = 0; i < outputs.length; i++) {
        values.update(i, sketches[i].take(group, outputs[i]));
      }
      return projection.apply(
          whole.apply(
              index.key(group),
              buffers == null ? values : states.apply(buffers.buffer(group), values)));
    }
  }
}
