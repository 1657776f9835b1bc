package io.sketchcube.spark.aggregate;

import static java.util.stream.Collectors.toList;

import io.sketchcube.spark.expression.SketchAggregate;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Trees;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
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
final class GroupTable {
  /** What the driver tells a task about its aggregation. */
  static final class Layout implements Serializable {
    final boolean partial;
    final List<Attribute> input;
    final List<Attribute> keys;
    final List<AggregateFunction> functions;
    final List<Attribute> results;

    Layout(
        boolean partial,
        List<Attribute> input,
        List<Attribute> keys,
        List<AggregateFunction> functions,
        List<Attribute> results) {
      this.partial = partial;
      this.input = input;
      this.keys = keys;
      this.functions = functions;
      this.results = results;
    }
  }

  private final KeyIndex index;
  private final @Nullable OrdinaryBuffers buffers;
  private final SketchColumn[] sketches;
  private final Projection toPartial;
  private final Projection toOutput;
  private final Projection toParked;
  private final int[] stepGroups = new int[BatchRows.STEP];
  private int groups;
  private long stateBytes;
  private long indexBytes;

  GroupTable(Layout layout) {
    List<DeclarativeAggregate> ordinary = only(DeclarativeAggregate.class, layout.functions);
    List<SketchAggregate> ours = only(SketchAggregate.class, layout.functions);
    List<Attribute> partialRow = new ArrayList<>(layout.keys);
    partialRow.addAll(partialColumns(layout.functions));
    int firstSketch = partialRow.size() - ours.size();

    index = KeyIndex.of(bind(layout.keys, layout.partial ? layout.input : partialRow));
    List<Attribute> othersBuffers = new ArrayList<>(layout.keys);
    othersBuffers.addAll(
        OrdinaryBuffers.flatten(ordinary, DeclarativeAggregate::inputAggBufferAttributes));
    buffers =
        ordinary.isEmpty()
            ? null
            : new OrdinaryBuffers(
                ordinary, !layout.partial, layout.partial ? layout.input : othersBuffers);
    sketches = new SketchColumn[ours.size()];
    for (int i = 0; i < sketches.length; i++) {
      List<BoundReference> columns =
          layout.partial
              ? bind(ours.get(i).rowArguments(), layout.input)
              : Collections.singletonList(
                  new BoundReference(firstSketch + i, DataTypes.BinaryType, false));
      sketches[i] =
          new SketchColumn(
              ours.get(i),
              !layout.partial,
              columns,
              Math.max(1 << 16, (1 << 19) / sketches.length));
    }

    List<SketchColumn.Output> partials =
        Collections.nCopies(sketches.length, SketchColumn.Output.PARTIAL);
    toPartial = new Projection(partialRow, partialRow, partials);
    Supplier<Projection> output =
        () ->
            layout.partial
                ? new Projection(partialRow, partialRow, partials)
                : resultProjection(layout, partialRow.subList(0, firstSketch));
    toOutput = output.get();
    toParked = output.get();
  }

  /** The columns of a partial row that follow its keys. */
  static List<Attribute> partialColumns(List<AggregateFunction> functions) {
    List<Attribute> columns =
        new ArrayList<>(
            OrdinaryBuffers.flatten(
                only(DeclarativeAggregate.class, functions),
                DeclarativeAggregate::aggBufferAttributes));
    only(SketchAggregate.class, functions)
        .forEach(function -> columns.add(Trees.attribute("sketch", DataTypes.BinaryType, false)));
    return columns;
  }

  private Projection resultProjection(Layout layout, List<Attribute> keysAndBuffers) {
    List<Attribute> schema = new ArrayList<>(keysAndBuffers);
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

  private static List<BoundReference> bind(
      List<? extends Expression> columns, List<Attribute> row) {
    List<ExprId> ids = row.stream().map(Attribute::exprId).collect(toList());
    return columns.stream()
        .map(
            column ->
                new BoundReference(
                    ids.indexOf(((Attribute) column).exprId()), column.dataType(), true))
        .collect(toList());
  }

  int size() {
    return groups;
  }

  long heapBytes() {
    return stateBytes + indexBytes;
  }

  void add(InternalRow row) {
    int group = find(row);
    long grown = buffers == null ? 0 : buffers.add(group, row);
    for (SketchColumn sketch : sketches) {
      grown += sketch.add(group, row);
    }
    stateBytes += grown;
  }

  /** Adds the next step of a batch, and returns its number of rows. */
  int addStep(BatchRows batch) {
    int from = batch.position();
    int count = batch.step();
    index.findOrAddAll(batch, from, count, stepGroups);
    while (groups < index.size) {
      addGroup();
    }
    for (int i = 0; buffers != null && i < count; i++) {
      stateBytes += buffers.add(stepGroups[i], batch.row(from + i));
    }
    for (SketchColumn sketch : sketches) {
      stateBytes += sketch.addAll(stepGroups, batch, from, count);
    }
    return count;
  }

  /** The group of a row's key, which is created if it is new. */
  int find(InternalRow row) {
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

  /** Applies the rows that are still waiting. It must precede the taking of groups. */
  void settle() {
    for (SketchColumn sketch : sketches) {
      stateBytes += sketch.drain();
    }
  }

  long hash(int group) {
    return index.hash(group);
  }

  /** A group as the final side would take it in. Each group can be taken once. */
  UnsafeRow takePartial(int group) {
    return toPartial.take(group);
  }

  /** A group as this side puts it out. Each group can be taken once. */
  UnsafeRow takeOutput(int group) {
    return toOutput.take(group);
  }

  /**
   * The same in another buffer, for a spill: the operator above may still be using the last output.
   */
  UnsafeRow takeParked(int group) {
    return toParked.take(group);
  }

  void clear() {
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
  private final class Projection {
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

    UnsafeRow take(int group) {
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
