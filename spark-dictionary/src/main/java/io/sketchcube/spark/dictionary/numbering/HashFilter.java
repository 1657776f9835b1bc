package io.sketchcube.spark.dictionary.numbering;

import java.util.BitSet;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.api.java.UDF1;
import org.jspecify.annotations.Nullable;

/** Tells whether the bit for the top of a hash is set. */
final class HashFilter implements UDF1<Long, Boolean> {
  private final Broadcast<BitSet> shared;
  private final int shift;

  /** Kept here, because all tasks of an executor take one lock to read a broadcast. */
  private transient @Nullable BitSet bits;

  HashFilter(Broadcast<BitSet> shared, int shift) {
    this.shared = shared;
    this.shift = shift;
  }

  @Override
  public Boolean call(Long hash) {
    if (bits == null) {
      bits = shared.value();
    }
    return bits.get((int) (hash >>> shift));
  }
}
