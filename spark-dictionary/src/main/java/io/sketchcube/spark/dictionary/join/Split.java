package io.sketchcube.spark.dictionary.join;

import io.sketchcube.spark.interop.Scala;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.CoalescedPartitionSpec;
import org.apache.spark.sql.execution.PartialReducerPartitionSpec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.concurrent.Await;
import scala.concurrent.duration.Duration;

/**
 * The tasks of a join whose left side has overfull partitions. Those are cut into pieces, and each
 * piece meets the whole partition on the right. The counts only steer this: whatever they are, each
 * left row is read once, and with all rows that it can match.
 */
final class Split {
  /** A partition that is only a little too large is not worth reading the right side twice. */
  private static final double MIN_PIECES = 1.5;

  private final ShuffleExchangeExec left;
  private final ShuffleExchangeExec right;
  private final List<ShufflePartitionSpec> leftParts = new ArrayList<>();
  private final List<ShufflePartitionSpec> rightParts = new ArrayList<>();

  private Split(ShuffleExchangeExec left, ShuffleExchangeExec right) {
    this.left = left;
    this.right = right;
  }

  /** Returns null if the two sides are best joined as they are. */
  static @Nullable Split of(SparkPlan leftSide, SparkPlan rightSide) {
    ShuffleExchangeExec left = shuffleOf(leftSide);
    ShuffleExchangeExec right = shuffleOf(rightSide);
    if (left == null
        || right == null
        || !(left.child() instanceof CountRowsExec)
        || left.numPartitions() != right.numPartitions()) {
      return null;
    }
    Split split = new Split(left, right);
    return split.plan(((CountRowsExec) left.child()).counts()) ? split : null;
  }

  RDD<InternalRow> leftRows() {
    return left.getShuffleRDD(leftParts.toArray(new ShufflePartitionSpec[0]));
  }

  RDD<InternalRow> rightRows() {
    return right.getShuffleRDD(rightParts.toArray(new ShufflePartitionSpec[0]));
  }

  /** Lists the tasks, and tells whether any partition was cut. */
  private boolean plan(RowCounts counts) {
    double leftBytes = writtenBytes(left);
    long[] rows = counts.value();
    double rowBytes = leftBytes / Math.max(1, Arrays.stream(rows).sum());
    long median = Arrays.stream(rows).sorted().toArray()[(rows.length - 1) / 2];
    // A piece is the size of a usual task, so the repeated right side is the lesser part of it.
    double pieceBytes =
        Math.max(
            (Long) left.conf().getConf(SQLConf.ADVISORY_PARTITION_SIZE_IN_BYTES()),
            median * rowBytes + writtenBytes(right) / rows.length);
    List<ShufflePartitionSpec> uncut = new ArrayList<>();
    for (int partition = 0; partition < rows.length; partition++) {
      double pieces = rows[partition] * rowBytes / pieceBytes;
      if (pieces >= MIN_PIECES) {
        cut(partition, counts.byWriter(partition, left.numMappers()), Math.ceil(pieces));
      } else {
        uncut.add(whole(partition));
      }
    }
    // The pieces go first, because one may stay large: what one writer gave cannot be cut.
    leftParts.addAll(uncut);
    rightParts.addAll(uncut);
    return uncut.size() < rows.length;
  }

  private void cut(int partition, double[] rowsByWriter, double pieces) {
    double share = Arrays.stream(rowsByWriter).sum() / pieces;
    double held = 0;
    int start = 0;
    for (int end = 1; end <= rowsByWriter.length; end++) {
      held += rowsByWriter[end - 1];
      if (end == rowsByWriter.length || held + rowsByWriter[end] / 2 > share) {
        leftParts.add(new PartialReducerPartitionSpec(partition, start, end, 0));
        rightParts.add(whole(partition));
        start = end;
        held = 0;
      }
    }
  }

  private static ShufflePartitionSpec whole(int partition) {
    return new CoalescedPartitionSpec(partition, partition + 1, Option.empty());
  }

  private static @Nullable ShuffleExchangeExec shuffleOf(SparkPlan side) {
    if (side instanceof AQEShuffleReadExec) {
      return shuffleOf(Scala.<SparkPlan>list(side.children()).get(0));
    }
    if (side instanceof ShuffleQueryStageExec) {
      return shuffleOf(((ShuffleQueryStageExec) side).plan());
    }
    if (side instanceof ReusedExchangeExec) {
      return shuffleOf(((ReusedExchangeExec) side).child());
    }
    return side instanceof ShuffleExchangeExec ? (ShuffleExchangeExec) side : null;
  }

  /** The size before compression. It runs the shuffle, unless adaptive execution already has. */
  private static double writtenBytes(ShuffleExchangeExec shuffle) {
    try {
      Await.result(shuffle.mapOutputStatisticsFuture(), Duration.Inf());
    } catch (Exception e) {
      // A failed job must reach the caller as the exception that any other failed job gives.
      Platform.throwException(e);
    }
    return shuffle.runtimeStatistics().sizeInBytes().doubleValue();
  }
}
