package io.sketchcube.spark.aggregate;

import io.sketchcube.spark.interop.Scala;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/** The index for keys of any types, which compares them as the bytes of an {@link UnsafeRow}. */
final class RowKeyIndex extends KeyIndex {
  private static final int CACHED_SLOTS = 1 << 15;

  private final List<BoundReference> columns;
  private final UnsafeRow keyRow;
  private final int[] groupOfId = new int[4096];
  private final long[] hashes = new long[BatchRows.STEP];
  private @Nullable UnsafeProjection projection;
  private long batchOfIds = -1;
  private long[] loaded;

  /** The columns, if all are integers, and otherwise none. Arrays, since every row reads them. */
  private final int[] integerOrdinals;

  private final boolean[] wide;
  private final KeyGrid grid;

  /** The top half of a key's hash above its position in {@link #words}, or 0 if free. */
  private long[] slots = new long[INITIAL_SLOTS];

  /** For each key a word of its group and its length, and then its own words. */
  private long[] words = new long[INITIAL_SLOTS];

  private int[] positions = new int[INITIAL_SLOTS / 2];
  private int used = 1;

  @SuppressWarnings("UnusedVariable") // Without a store the JIT would drop the reads ahead.
  private long touched;

  RowKeyIndex(List<BoundReference> columns) {
    this.columns = columns;
    keyRow = new UnsafeRow(columns.size());
    boolean integers =
        ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN
            && columns.size() <= Long.SIZE
            && columns.stream().allMatch(KeyIndex::isInteger);
    integerOrdinals =
        columns.stream().filter(column -> integers).mapToInt(BoundReference::ordinal).toArray();
    wide = new boolean[integerOrdinals.length];
    for (int i = 0; i < wide.length; i++) {
      wide[i] = columns.get(i).dataType().equals(DataTypes.LongType);
    }
    loaded = new long[1 + wide.length];
    grid = new KeyGrid(integerOrdinals, wide);
  }

  @Override
  public int findOrAdd(InternalRow row) {
    if (integerOrdinals.length > 0) {
      return findOrAddIntegers(row);
    }
    if (projection == null) {
      projection = UnsafeProjection.create(Scala.<Expression>seq(columns));
    }
    UnsafeRow key = projection.apply(row);
    return findOrAdd(key.getBaseObject(), key.getBaseOffset(), key.getSizeInBytes() >>> 3);
  }

  /** A projection writes half words, and the processor stalls when they are read as whole ones. */
  private int findOrAddIntegers(InternalRow row) {
    long nulls = 0;
    for (int i = 0; i < integerOrdinals.length; i++) {
      int ordinal = integerOrdinals[i];
      if (row.isNullAt(ordinal)) {
        nulls |= 1L << i;
        loaded[1 + i] = 0;
      } else {
        loaded[1 + i] = wide[i] ? row.getLong(ordinal) : row.getInt(ordinal) & 0xFFFFFFFFL;
      }
    }
    loaded[0] = nulls;
    return findOrAdd(loaded, Platform.LONG_ARRAY_OFFSET, 1 + integerOrdinals.length);
  }

  /** Reads the slots of all rows first, and then their keys, so that the cache misses overlap. */
  private void findOrAddAllIntegers(BatchRows batch, int from, int count, int[] groups) {
    int length = 1 + integerOrdinals.length;
    loadColumns(batch, from, count, length);
    for (int i = 0; i < count; i++) {
      hashes[i] = hashWords(loaded, offsetOf(i * length), length);
    }
    if (slots.length > CACHED_SLOTS) {
      int shift = Long.numberOfLeadingZeros(slots.length - 1);
      for (int i = 0; i < count; i++) {
        groups[i] = (int) slots[(int) (hashes[i] >>> shift)];
      }
      long sum = 0;
      for (int i = 0; i < count; i++) {
        sum += words[groups[i]];
      }
      touched += sum;
    }
    for (int i = 0; i < count; i++) {
      groups[i] = findOrAdd(loaded, offsetOf(i * length), length, hashes[i]);
    }
  }

  /** Lays the rows' keys out one after another, as {@link #findOrAddIntegers} does one. */
  private void loadColumns(BatchRows batch, int from, int count, int length) {
    if (loaded.length < count * length) {
      loaded = new long[count * length];
    }
    long[] keys = loaded;
    int[] at = batch.positions();
    Arrays.fill(keys, 0, count * length, 0);
    for (int key = 0; key < integerOrdinals.length; key++) {
      ColumnVector column = batch.column(integerOrdinals[key]);
      for (int i = 0; i < count; i++) {
        int row = at[from + i];
        if (column.isNullAt(row)) {
          keys[i * length] |= 1L << key;
        } else {
          keys[i * length + 1 + key] =
              wide[key] ? column.getLong(row) : column.getInt(row) & 0xFFFFFFFFL;
        }
      }
    }
  }

  private static long offsetOf(int word) {
    return Platform.LONG_ARRAY_OFFSET + 8L * word;
  }

  @Override
  public int findOrAdd(LongSupplier saved) {
    int length = (int) saved.getAsLong();
    if (length > loaded.length) {
      loaded = new long[2 * length];
    }
    for (int i = 0; i < length; i++) {
      loaded[i] = saved.getAsLong();
    }
    return findOrAdd(loaded, Platform.LONG_ARRAY_OFFSET, length);
  }

  @Override
  public void save(int group, LongConsumer out) {
    int at = positions[group];
    int length = (int) words[at];
    out.accept(length);
    for (int i = 1; i <= length; i++) {
      out.accept(words[at + i]);
    }
  }

  /**
   * A column of strings that Parquet stores as ids is looked up once for each id of a batch. Other
   * batches may have other dictionaries.
   */
  @Override
  void findOrAddAll(BatchRows batch, int from, int count, int[] groups) {
    if (columns.stream()
        .allMatch(key -> batch.column(key.ordinal()) instanceof ConstantColumnVector)) {
      Arrays.fill(groups, 0, count, findOrAdd(batch.row(from)));
      return;
    }
    if (integerOrdinals.length > 1) {
      if (!grid.findAll(batch, from, count, groups, size, row -> findOrAdd(batch.row(row)))) {
        findOrAddAllIntegers(batch, from, count, groups);
      }
      return;
    }
    ColumnVector ids = columns.size() == 1 ? batch.dictionaryIds(columns.get(0).ordinal()) : null;
    if (ids == null) {
      super.findOrAddAll(batch, from, count, groups);
      return;
    }
    if (batch.number() != batchOfIds) {
      batchOfIds = batch.number();
      Arrays.fill(groupOfId, -1);
    }
    ColumnVector column = batch.column(columns.get(0).ordinal());
    int[] at = batch.positions();
    for (int i = 0; i < count; i++) {
      int id = column.isNullAt(at[from + i]) ? 0 : ids.getInt(at[from + i]) + 1;
      if (id >= groupOfId.length) {
        groups[i] = findOrAdd(batch.row(from + i));
      } else {
        if (groupOfId[id] < 0) {
          groupOfId[id] = findOrAdd(batch.row(from + i));
        }
        groups[i] = groupOfId[id];
      }
    }
  }

  private int findOrAdd(Object base, long offset, int length) {
    return findOrAdd(base, offset, length, hashWords(base, offset, length));
  }

  private int findOrAdd(Object base, long offset, int length, long wholeHash) {
    long hash = wholeHash & 0xFFFFFFFF00000000L;
    int mask = slots.length - 1;
    for (int slot = (int) (hash >>> Long.numberOfLeadingZeros(mask));
        slots[slot] != 0;
        slot = (slot + 1) & mask) {
      int at = (int) slots[slot];
      if (slots[slot] - at == hash
          && (int) words[at] == length
          && matches(base, offset, at + 1, length)) {
        return (int) (words[at] >>> 32);
      }
    }
    return append(base, offset, length, hash);
  }

  private static long hashWords(Object base, long offset, int length) {
    long hash = 0;
    for (int i = 0; i < length; i++) {
      hash = Long.rotateLeft((hash + Platform.getLong(base, offset + 8L * i)) * GOLDEN_RATIO, 29);
    }
    return mix(hash);
  }

  private boolean matches(Object base, long offset, int at, int length) {
    long difference = 0;
    for (int i = 0; i < length; i++) {
      difference |= words[at + i] ^ Platform.getLong(base, offset + 8L * i);
    }
    return difference == 0;
  }

  private int append(Object base, long offset, int length, long hash) {
    if (size == positions.length) {
      positions = Arrays.copyOf(positions, 2 * size);
    }
    // While it fits the cache it is kept sparse: a slot that is taken costs a mispredicted branch.
    if (size == slots.length / (slots.length < CACHED_SLOTS ? 16 : 2)) {
      long[] old = slots;
      slots = new long[2 * old.length];
      for (long entry : old) {
        if (entry != 0) {
          enter(entry);
        }
      }
    }
    if (used + 1 + length > words.length) {
      words = Arrays.copyOf(words, Math.max(used + 1 + length, 2 * words.length));
    }
    words[used] = (long) size << 32 | length;
    for (int i = 0; i < length; i++) {
      words[used + 1 + i] = Platform.getLong(base, offset + 8L * i);
    }
    positions[size] = used;
    enter(hash | used);
    used += 1 + length;
    return size++;
  }

  private void enter(long entry) {
    int mask = slots.length - 1;
    int slot = (int) (entry >>> Long.numberOfLeadingZeros(mask));
    while (slots[slot] != 0) {
      slot = (slot + 1) & mask;
    }
    slots[slot] = entry;
  }

  @Override
  public UnsafeRow key(int group) {
    int at = positions[group];
    keyRow.pointTo(words, Platform.LONG_ARRAY_OFFSET + 8L * (at + 1), 8 * (int) words[at]);
    return keyRow;
  }

  @Override
  public long hash(int group) {
    UnsafeRow key = key(group);
    return hashWords(key.getBaseObject(), key.getBaseOffset(), key.getSizeInBytes() >>> 3);
  }

  @Override
  public long heapBytes() {
    return 12L * (slots.length + (long) words.length) + 6L * positions.length + grid.heapBytes();
  }

  @Override
  public void clear() {
    slots = new long[INITIAL_SLOTS];
    words = new long[INITIAL_SLOTS];
    positions = new int[INITIAL_SLOTS / 2];
    keyRow.pointTo(words, Platform.LONG_ARRAY_OFFSET, 0);
    grid.clear();
    used = 1;
    size = 0;
    batchOfIds = -1;
  }
}
