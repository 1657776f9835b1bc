package io.sketchcube.spark.distinct;

import io.sketchcube.spark.aggregate.IntegerKeyIndex;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.unsafe.types.UTF8String;

/** Adds the entries of a {@link BlockWriter}'s blocks to those of a task. */
final class BlockReader {
  private final Groups groups;
  private final Entries[] columns;
  private final int partitions;
  private final DenseWords[] bitmaps;
  private final PackedBytes bytes = new PackedBytes();
  private final Words step = new Words();
  private int[] listed = new int[0];
  private int[] ownGroups = new int[0];
  private long[] places = new long[0];
  private long[] values = new long[0];
  private long[] conditions = new long[0];
  private int states;

  /** The blocks are those of one in so many partitions. */
  BlockReader(Groups groups, Entries[] columns, int partitions) {
    this.groups = groups;
    this.columns = columns;
    this.partitions = partitions;
    bitmaps = new DenseWords[columns.length];
    clear();
  }

  void clear() {
    Arrays.setAll(bitmaps, column -> new DenseWords(partitions));
  }

  /** Moves the numbers that it holds in bitmaps to the entries. */
  void unload() {
    for (int column = 0; column < columns.length; column++) {
      while (bitmaps[column].moveTo(step)) {
        columns[column].take(step);
      }
    }
    clear();
  }

  /** With room for each word to become an entry of three. */
  long heapBytes() {
    return 4 * Arrays.stream(bitmaps).mapToLong(DenseWords::heapBytes).sum();
  }

  /** Returns the number of entries. */
  int read(InternalRow row) {
    // As text, since getBinary would copy it.
    UTF8String block = row.getUTF8String(1);
    Wire.In in = new Wire.In(block.getBaseObject(), block.getBaseOffset());
    int column = in.number();
    Entries entries = columns[column];
    groups.set = in.number() - 1;
    boolean dense = in.number() == 1;
    int count = in.number();
    int groupCount = in.number();
    if (count > values.length) {
      listed = new int[2 * count + 1];
      ownGroups = new int[2 * count];
      places = new long[2 * count];
      values = new long[2 * count];
      conditions = new long[2 * count];
    }
    readGroups(in, groupCount, count);
    in.column(values, count);
    in.column(conditions, count);
    if (entries.kind != Entries.Kind.NUMBERS) {
      addBytes(entries, in, count);
    } else {
      for (int from = 0; from < count; from += Words.STEP) {
        addStep(column, dense, from, Math.min(Words.STEP, count - from));
      }
    }
    return count;
  }

  private void readGroups(Wire.In in, int listedCount, int count) {
    if (listedCount == 0) {
      long nullKey = in.getAsLong();
      in.column(places, count);
      ((IntegerKeyIndex) groups.index).findOrAddAll(places, nullKey, count, ownGroups);
    } else {
      for (int place = 1; place <= listedCount; place++) {
        listed[place] = groups.index.findOrAdd(in);
      }
      in.column(places, count);
      for (int i = 0; i < count; i++) {
        ownGroups[i] = listed[(int) places[i]];
      }
    }
    groups.update();
  }

  private void addStep(int column, boolean dense, int from, int count) {
    Entries entries = columns[column];
    step.count = count;
    System.arraycopy(ownGroups, from, step.groups, 0, count);
    if (dense) {
      System.arraycopy(values, from, step.words, 0, count);
      System.arraycopy(conditions, from, step.bits, 0, count);
    } else {
      Lanes lanes = entries.lanes;
      for (int i = 0; i < count; i++) {
        step.words[i] = values[from + i] >> lanes.shift;
        step.bits[i] = lanes.bits(values[from + i], conditions[from + i]);
      }
      bitmaps[column].takeFrom(step);
    }
    entries.take(step);
  }

  private void addBytes(Entries entries, Wire.In in, int count) {
    for (int i = 0; i < count; i++) {
      bytes.read(in, (int) values[i]);
      // States need not meet here, so they are spread evenly.
      int hash = entries.kind == Entries.Kind.STATES ? states++ : bytes.hash();
      entries.addBytes(ownGroups[i], bytes, conditions[i], hash);
    }
  }
}
