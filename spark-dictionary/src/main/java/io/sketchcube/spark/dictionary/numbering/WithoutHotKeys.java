package io.sketchcube.spark.dictionary.numbering;

import static java.util.Objects.requireNonNull;

import java.util.Iterator;
import java.util.NoSuchElementException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Drops most repeats of frequent keys before the shuffle, where they would all go to one task. */
final class WithoutHotKeys implements Iterator<InternalRow> {
  private static final int SLOTS = 1 << 14;

  private final Iterator<InternalRow> rows;
  private final int[] hashes = new int[SLOTS];
  private final @Nullable UTF8String[] keys = new UTF8String[SLOTS];
  private @Nullable InternalRow next;

  WithoutHotKeys(Iterator<InternalRow> rows) {
    this.rows = rows;
  }

  @Override
  public boolean hasNext() {
    while (next == null && rows.hasNext()) {
      InternalRow row = rows.next();
      next = isRepeat(row.getUTF8String(0)) ? null : row;
    }
    return next != null;
  }

  /** A key is copied only once its hash has come twice, so that rare keys cost next to nothing. */
  private boolean isRepeat(UTF8String key) {
    int hash = key.hashCode();
    int slot = hash & (SLOTS - 1);
    if (hashes[slot] != hash) {
      hashes[slot] = hash;
      return false;
    }
    if (key.equals(keys[slot])) {
      return true;
    }
    keys[slot] = key.copy();
    return false;
  }

  @Override
  public InternalRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    InternalRow row = requireNonNull(next);
    next = null;
    return row;
  }
}
