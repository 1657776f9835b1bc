package io.sketchcube.spark.aggregate;

import io.sketchcube.spark.interop.Scala;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.SpecificInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;

/** The index for one INT, DATE or BIGINT key, which needs no key row, and for no key at all. */
public final class IntegerKeyIndex extends KeyIndex {
  private static final int SMALL_KEYS = 1 << 20;
  private static final int MANY_GROUPS = 1 << 10;
  private static final int CACHED_SLOTS = 1 << 16;

  private final int ordinal;
  private final boolean wide;
  private final SpecificInternalRow keyRow;
  private final long[] step = new long[BatchRows.STEP];

  /** Pairs of a key and its group plus one, so that a look-up reads one cache line. */
  private long[] slots = new long[2 * INITIAL_SLOTS];

  private int hashed;

  /**
   * The group plus one of each small key, such as a date or a code, which fits the cache better.
   */
  private int[] small = new int[INITIAL_SLOTS];

  private long[] keys = new long[INITIAL_SLOTS / 2];
  private int nullGroup = -1;
  private long least = Long.MAX_VALUE;
  private long most = Long.MIN_VALUE;

  IntegerKeyIndex(List<BoundReference> columns) {
    DataType type = columns.isEmpty() ? DataTypes.IntegerType : columns.get(0).dataType();
    ordinal = columns.isEmpty() ? -1 : columns.get(0).ordinal();
    wide = type.equals(DataTypes.LongType);
    keyRow =
        new SpecificInternalRow(columns.isEmpty() ? Scala.<DataType>seqOf() : Scala.seqOf(type));
  }

  @Override
  public int findOrAdd(InternalRow row) {
    return ordinal < 0 || row.isNullAt(ordinal)
        ? findOrAddNull()
        : findOrAdd(wide ? row.getLong(ordinal) : row.getInt(ordinal));
  }

  @Override
  public int findOrAdd(LongSupplier saved) {
    long first = saved.getAsLong();
    return first == 0 ? findOrAddNull() : findOrAdd(first == 1 ? saved.getAsLong() : first - 2);
  }

  @Override
  public boolean hasShortKeys() {
    return size > MANY_GROUPS && Long.compareUnsigned(most - least, 1L << 32) < 0;
  }

  /** Replaces groups with their short keys, and returns the number that stands for NULL. */
  public long toKeys(long[] groups, int count) {
    for (int i = 0; i < count; i++) {
      groups[i] = groups[i] == nullGroup ? least - 1 : keys[(int) groups[i]];
    }
    return least - 1;
  }

  /** The way back from {@link #toKeys}, in any index. */
  public void findOrAddAll(long[] shortKeys, long nullKey, int count, int[] groups) {
    for (int from = 0; from < count; ) {
      int taken = 0;
      while (taken < step.length && from + taken < count && shortKeys[from + taken] != nullKey) {
        step[taken] = shortKeys[from + taken];
        taken++;
      }
      findOrAddStep(taken, groups, from);
      from += taken;
      if (from < count && shortKeys[from] == nullKey) {
        groups[from++] = findOrAddNull();
      }
    }
  }

  /** 0 stands for NULL, 1 announces any key, and a larger number is a key plus 2. */
  @Override
  public void save(int group, LongConsumer words) {
    if (group == nullGroup) {
      words.accept(0);
    } else if (keys[group] >= 0) {
      words.accept(keys[group] + 2);
    } else {
      words.accept(1);
      words.accept(keys[group]);
    }
  }

  private int findOrAdd(long key) {
    int group = find(key);
    return group >= 0 ? group : append(key);
  }

  @Override
  void findOrAddAll(BatchRows batch, int from, int count, int[] groups) {
    if (ordinal < 0) {
      Arrays.fill(groups, 0, count, findOrAddNull());
      return;
    }
    ColumnVector column = batch.column(ordinal);
    if (batch.hasNull(column, from, count)) {
      super.findOrAddAll(batch, from, count, groups);
      return;
    }
    batch.readIntegers(column, wide, from, count, step);
    findOrAddStep(count, groups, 0);
  }

  /** In short loops of their own, the cache misses of many keys overlap. */
  private void findOrAddStep(int count, int[] groups, int from) {
    if (slots.length > CACHED_SLOTS) {
      // Only to load the slots, with no branch that would wait for each.
      for (int i = 0; i < count; i++) {
        groups[from + i] = (int) slots[home(step[i])];
      }
    }
    int missing = 0;
    for (int i = 0; i < count; i++) {
      groups[from + i] = find(step[i]);
      missing |= groups[from + i];
    }
    if (missing >= 0) {
      return;
    }
    for (int i = 0; i < count; i++) {
      if (groups[from + i] < 0) {
        groups[from + i] = findOrAdd(step[i]);
      }
    }
  }

  private int findOrAddNull() {
    if (nullGroup < 0) {
      nullGroup = size;
      append(0);
    }
    return nullGroup;
  }

  private int find(long key) {
    return (key >= 0 && key < small.length ? small[(int) key] : (int) slots[slot(key) + 1]) - 1;
  }

  /** One multiplication spreads consecutive keys, the usual kind, without any collision. */
  private int home(long key) {
    long hash = (key ^ key >>> 32) * GOLDEN_RATIO;
    return (int) (hash >>> Long.numberOfLeadingZeros(slots.length - 1)) & ~1;
  }

  private int slot(long key) {
    int mask = slots.length - 1;
    int slot = home(key);
    while (slots[slot] != key && slots[slot + 1] != 0) {
      slot = (slot + 2) & mask;
    }
    return slot;
  }

  private int append(long key) {
    if (size == keys.length) {
      keys = Arrays.copyOf(keys, 2 * size);
    }
    keys[size] = key;
    // Today's dates fit from the start. Beyond them the array must not dwarf the groups' memory.
    if (key >= small.length && key < SMALL_KEYS && key < 64L * (size + 512)) {
      small = Arrays.copyOf(small, 2 * Integer.highestOneBit((int) key));
      rebuild(slots.length);
    } else if (4 * (hashed + 1) > slots.length) {
      rebuild(2 * slots.length);
    }
    if (size != nullGroup) {
      enter(key, size + 1);
      least = Math.min(least, key);
      most = Math.max(most, key);
    }
    return size++;
  }

  /** The old slots are in the order of their hashes, so this fills the new ones front to back. */
  private void rebuild(int length) {
    long[] old = slots;
    slots = new long[length];
    hashed = 0;
    for (int slot = 0; slot < old.length; slot += 2) {
      if (old[slot + 1] != 0) {
        enter(old[slot], (int) old[slot + 1]);
      }
    }
  }

  private void enter(long key, int groupPlusOne) {
    if (key >= 0 && key < small.length) {
      small[(int) key] = groupPlusOne;
    } else {
      hashed++;
      int slot = slot(key);
      slots[slot] = key;
      slots[slot + 1] = groupPlusOne;
    }
  }

  @Override
  public InternalRow key(int group) {
    if (ordinal < 0) {
      return keyRow;
    }
    if (group == nullGroup) {
      keyRow.setNullAt(0);
    } else if (wide) {
      keyRow.setLong(0, keys[group]);
    } else {
      keyRow.setInt(0, (int) keys[group]);
    }
    return keyRow;
  }

  @Override
  public long hash(int group) {
    return group == nullGroup ? -1 : mix(keys[group]);
  }

  @Override
  public long heapBytes() {
    return 12L * (slots.length + keys.length) + 4L * small.length;
  }

  @Override
  public void clear() {
    slots = new long[2 * INITIAL_SLOTS];
    keys = new long[INITIAL_SLOTS / 2];
    small = new int[INITIAL_SLOTS];
    hashed = 0;
    nullGroup = -1;
    least = Long.MAX_VALUE;
    most = Long.MIN_VALUE;
    size = 0;
  }
}
