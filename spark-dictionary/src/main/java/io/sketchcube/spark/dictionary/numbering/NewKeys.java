package io.sketchcube.spark.dictionary.numbering;

import io.sketchcube.SketchException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Finds the distinct unknown keys among rows of (hash, key, known) that are sorted by hash. */
final class NewKeys {
  private final Iterator<InternalRow> rows;

  /** The new keys of one hash, nearly always one or none, in descending order of their bytes. */
  private final List<UTF8String> run = new ArrayList<>();

  private final List<UTF8String> known = new ArrayList<>();

  /** The first row of the next hash. It stays valid, since nothing is read past it. */
  private @Nullable InternalRow pending;

  NewKeys(Iterator<InternalRow> rows) {
    this.rows = rows;
    pending = rows.hasNext() ? rows.next() : null;
  }

  long count() {
    long count = 0;
    for (; hasNext(); take()) {
      count++;
    }
    return count;
  }

  /** Rows of (key, id, space), whose ids must fill the range exactly. */
  Iterator<InternalRow> numbered(long firstId, long endId, long space) {
    return new Iterator<InternalRow>() {
      private long id = firstId;

      @Override
      public boolean hasNext() {
        boolean more = NewKeys.this.hasNext();
        requireSameInput(more == (id < endId));
        return more;
      }

      @Override
      public InternalRow next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        return new GenericInternalRow(new Object[] {take(), id++, space});
      }
    };
  }

  static void requireSameInput(boolean same) {
    if (!same) {
      throw new SketchException(
          "the query gave other keys when Spark computed it again after a failure, so nothing was"
              + " added. Run the statement again");
    }
  }

  private UTF8String take() {
    return run.remove(run.size() - 1);
  }

  private boolean hasNext() {
    while (run.isEmpty() && pending != null) {
      long hash = pending.getLong(0);
      while (pending != null && pending.getLong(0) == hash) {
        List<UTF8String> keys = pending.getBoolean(2) ? known : run;
        UTF8String key = pending.getUTF8String(1);
        if (!keys.contains(key)) {
          keys.add(key.copy());
        }
        pending = rows.hasNext() ? rows.next() : null;
      }
      run.removeAll(known);
      known.clear();
      if (run.size() > 1) {
        run.sort(
            (a, b) ->
                org.apache.spark.unsafe.types.ByteArray.compareBinary(b.getBytes(), a.getBytes()));
      }
    }
    return !run.isEmpty();
  }
}
