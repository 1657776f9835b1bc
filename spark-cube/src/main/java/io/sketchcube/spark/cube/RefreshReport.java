package io.sketchcube.spark.cube;

import io.sketchcube.spark.cube.refresh.Refresh;

/** What a refresh did, in segments. */
public final class RefreshReport {
  private final int added;
  private final int rebuilt;
  private final int dropped;
  private final int unchanged;

  RefreshReport(Refresh done) {
    added = done.added;
    rebuilt = done.rebuilt;
    dropped = done.dropped;
    unchanged = done.unchanged;
  }

  /** The segments built for new partitions. */
  public int added() {
    return added;
  }

  /** The segments built again. */
  public int rebuilt() {
    return rebuilt;
  }

  /** The segments whose partitions have vanished. */
  public int dropped() {
    return dropped;
  }

  /** The segments left as they were. */
  public int unchanged() {
    return unchanged;
  }
}
