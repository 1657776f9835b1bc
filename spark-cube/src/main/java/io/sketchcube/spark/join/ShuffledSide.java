package io.sketchcube.spark.join;

import static java.util.stream.Collectors.toList;

import io.sketchcube.spark.interop.JavaPlan;
import io.sketchcube.spark.interop.Scala;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.MapOutputStatistics;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SortOrder$;
import org.apache.spark.sql.catalyst.expressions.package$;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.execution.PartialReducerPartitionSpec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.ENSURE_REQUIREMENTS$;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.concurrent.Await;
import scala.concurrent.duration.Duration;

/** One side of a join, shuffled by its keys. The shuffle starts at once. */
final class ShuffledSide {
  /**
   * What a row weighs in a task beside its compressed bytes: its fields, and its place in a sort.
   */
  private static final long ROW_BYTES = 64;

  /** A partition that is only a little too large is not worth reading the other side twice. */
  private static final double MIN_PIECES = 1.5;

  private final List<Expression> keys;
  private final RowCounts counts;
  private final ShuffleExchangeExec exchange;

  ShuffledSide(SparkPlan input, scala.collection.immutable.List<Expression> keys) {
    HashPartitioning partitioning = new HashPartitioning(keys, input.conf().numShufflePartitions());
    RowCounts counts = new RowCounts(partitioning.numPartitions());
    input.sparkContext().register(counts);
    Expression partition =
        BindReferences.bindReference(
            partitioning.partitionIdExpression(),
            package$.MODULE$.AttributeSeq(input.output()),
            false);
    RDD<InternalRow> counted =
        JavaPlan.mapPartitions(input.execute(), rows -> counts.counting(rows, partition));
    this.keys = Scala.list(keys);
    this.counts = counts;
    this.exchange =
        new ShuffleExchangeExec(
            partitioning,
            new GivenRowsExec(input.output(), counted),
            ENSURE_REQUIREMENTS$.MODULE$,
            Option.empty());
    exchange.mapOutputStatisticsFuture();
  }

  /** Waits for the shuffle, and weighs each of its partitions. */
  long[] loads() {
    MapOutputStatistics written = written();
    long[] loads = counts.value().clone();
    for (int i = 0; written != null && i < loads.length; i++) {
      loads[i] = ROW_BYTES * loads[i] + written.bytesByPartitionId()[i];
    }
    return loads;
  }

  /** Cuts a partition between the tasks that wrote it. Returns no pieces if it is to stay whole. */
  List<ShufflePartitionSpec> split(int partition, double pieces) {
    List<ShufflePartitionSpec> parts = new ArrayList<>();
    if (pieces < MIN_PIECES) {
      return parts;
    }
    double[] rows = counts.byWriter(partition, exchange.numMappers());
    double share = Arrays.stream(rows).sum() / Math.ceil(pieces);
    double before = 0;
    int start = 0;
    for (int writer = 0; writer < rows.length; before += rows[writer++]) {
      if (writer > start && before + rows[writer] / 2 > share * (parts.size() + 1)) {
        parts.add(new PartialReducerPartitionSpec(partition, start, writer, 0));
        start = writer;
      }
    }
    parts.add(new PartialReducerPartitionSpec(partition, start, rows.length, 0));
    return parts;
  }

  /** A task for each of the given parts, with its rows in the order of the keys. */
  SparkPlan sorted(List<ShufflePartitionSpec> parts) {
    List<SortOrder> order =
        keys.stream()
            .map(
                key -> SortOrder$.MODULE$.apply(key, Ascending$.MODULE$, Scala.<Expression>seqOf()))
            .collect(toList());
    RDD<InternalRow> rows = exchange.getShuffleRDD(parts.toArray(new ShufflePartitionSpec[0]));
    return new SortExec(Scala.seq(order), false, new GivenRowsExec(exchange.output(), rows), 0);
  }

  /** Null if the input has no partitions. */
  private @Nullable MapOutputStatistics written() {
    try {
      return Await.result(exchange.mapOutputStatisticsFuture(), Duration.Inf());
    } catch (Exception e) {
      // A failed job must reach the caller as the exception that any other failed job gives.
      Platform.throwException(e);
      throw new AssertionError(e);
    }
  }
}
