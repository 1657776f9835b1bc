package io.sketchcube.spark.cells;

import io.sketchcube.SketchException;
import io.sketchcube.spark.interop.Foreign;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Trees;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.execution.datasources.v2.V2ExistingTableWriteExec;
import org.slf4j.LoggerFactory;

/**
 * {@link SmallBuffers} and {@link SmallBatches} for Iceberg's Parquet files. Iceberg has no write
 * option for these sizes, and takes a batch's before the files are known. So they are set in the
 * objects that it has made for this one write or scan.
 */
final class IcebergCells {
  private static final String ICEBERG = "org.apache.iceberg.spark.source.";
  private static final TreeNodeTag<Boolean> MARK = new TreeNodeTag<>(SketchFiles.MARK);

  /** Its default codec, Zstandard, can shrink a bitmap thousands of times. */
  private static final long MIN_FILE_BYTES = 4 << 10;

  private IcebergCells() {}

  /** Whether it may read or write sketches in Iceberg, whose tables others can wrap. */
  static boolean isIn(LogicalPlan node) {
    return node instanceof V2WriteCommand
        ? SketchFiles.hasBinary(((V2WriteCommand) node).query().schema())
        : node instanceof DataSourceV2Relation && SketchFiles.hasBinary(node.schema());
  }

  static void mark(LogicalPlan node) {
    node.setTagValue(MARK, true);
  }

  /**
   * Has a write sort its rows by partition, as Spark's own do, where Iceberg would keep a file open
   * for each. An order or any option of the user's may not go with that.
   */
  static LogicalPlan withOneOpenFile(LogicalPlan node) {
    if (!node.nodeName().matches("AppendData|OverwriteByExpression|OverwritePartitionsDynamic")
        || !(((V2WriteCommand) node).table() instanceof DataSourceV2Relation)) {
      return node;
    }
    DataSourceV2Relation target = (DataSourceV2Relation) ((V2WriteCommand) node).table();
    if (!target.table().getClass().getName().startsWith(ICEBERG)
        || target.table().partitioning().length == 0
        || target.table().properties().containsKey("write.spark.fanout.enabled")
        || !target.options().isEmpty()
        || !Foreign.list(node, "writeOptions").isEmpty()
        || node.containsPattern(TreePattern.SORT())) {
      return node;
    }
    return Scala.copy(
        node, "writeOptions", Scala.scalaMap(Collections.singletonMap("fanout-enabled", "false")));
  }

  static void fit(SparkPlan node) {
    try {
      if (node instanceof BatchScanExec) {
        fitScan((BatchScanExec) node);
      } else if (node instanceof V2ExistingTableWriteExec
          && node.logicalLink().exists(IcebergCells::isMarked)) {
        fitWrite(((V2ExistingTableWriteExec) node).write());
      }
    } catch (SketchException otherRelease) {
      LoggerFactory.getLogger(IcebergCells.class)
          .warn("Sketches of megabytes need a large heap: {}", otherRelease.getMessage());
    }
  }

  private static boolean isMarked(LogicalPlan node) {
    return node.getTagValue(MARK).isDefined();
  }

  private static void fitWrite(Object write) {
    if (!write.getClass().getName().startsWith(ICEBERG)) {
      return;
    }
    Map<?, ?> table = properties(Foreign.field(write, "table"));
    String least = "write.parquet.row-group-check-min-record-count";
    String most = "write.parquet.row-group-check-max-record-count";
    Map<Object, Object> wanted = new HashMap<>();
    if (!table.containsKey(least) && !table.containsKey(most)) {
      wanted.put(least, SmallBuffers.FEW_ROWS);
      wanted.put(most, SmallBuffers.FEW_ROWS);
    }
    wanted.put("write.parquet.row-group-size-bytes", SmallBuffers.GROUP_BYTES);
    wanted.keySet().removeIf(table::containsKey);
    wanted.putAll((Map<?, ?>) Foreign.field(write, "writeProperties"));
    Foreign.setField(write, "writeProperties", wanted);
  }

  private static void fitScan(BatchScanExec scan) {
    if (!scan.scan().getClass().getName().startsWith(ICEBERG)
        || !SketchFiles.hasBinary(scan.schema())
        || !scan.logicalLink().exists(IcebergCells::leavesBatchesToUs)
        || !Foreign.is(scan.readerFactory(), ICEBERG + "SparkColumnarReaderFactory")) {
      return;
    }
    Object table = Foreign.field(scan.scan(), "table");
    if (properties(table).containsKey("read.parquet.vectorization.batch-size")) {
      return;
    }
    Stream<Object> files =
        Scala.<Object>list(scan.inputPartitions()).stream()
            .flatMap(split -> Foreign.list(Foreign.call(split, "taskGroup"), "tasks").stream())
            .map(task -> Foreign.call(task, "file"))
            .filter(file -> Foreign.call(file, "format").toString().equals("PARQUET"))
            .distinct();
    for (Object file : SmallBatches.sample(files, IcebergCells::bytes, MIN_FILE_BYTES)) {
      Object sizes = Foreign.field(scan.readerFactory(), "parquetConf");
      int rows = (int) Foreign.number(sizes, "batchSize");
      try {
        rows =
            SmallBatches.ofParquet(open(table, file), ParquetReadOptions.builder().build(), rows);
      } catch (IOException | RuntimeException e) {
        // The scan will report this file, or has the key to its footer.
      }
      Foreign.setField(
          scan.readerFactory(), "parquetConf", Foreign.call(sizes, "withBatchSize", rows));
    }
  }

  private static boolean leavesBatchesToUs(LogicalPlan scanned) {
    return Trees.collect(scanned, DataSourceV2ScanRelation.class).stream()
        .map(DataSourceV2ScanRelation::relation)
        .anyMatch(relation -> isMarked(relation) && !relation.options().containsKey("batch-size"));
  }

  private static Map<?, ?> properties(Object table) {
    return (Map<?, ?>) Foreign.call(table, "properties");
  }

  private static long bytes(Object file) {
    return Foreign.number(file, "fileSizeInBytes");
  }

  /** Through the table's own client, which may have credentials that Hadoop's lacks. */
  private static InputFile open(Object table, Object file) {
    return new InputFile() {
      @Override
      public long getLength() {
        return bytes(file);
      }

      @Override
      public SeekableInputStream newStream() {
        Object io = Foreign.call(table, "io");
        Object input =
            Foreign.call(io, "newInputFile", Foreign.call(file, "location"), bytes(file));
        InputStream stream = (InputStream) Foreign.call(input, "newStream");
        return new DelegatingSeekableInputStream(stream) {
          @Override
          public long getPos() {
            return Foreign.number(stream, "getPos");
          }

          @Override
          public void seek(long position) {
            Foreign.orNull(stream, "seek", position);
          }
        };
      }
    };
  }
}
