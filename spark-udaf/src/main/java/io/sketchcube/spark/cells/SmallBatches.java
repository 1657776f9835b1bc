package io.sketchcube.spark.cells;

import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.ScanShim;
import io.sketchcube.spark.interop.Trees;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.io.InputFile;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.orc.OrcFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Has a scan that {@link SketchFiles} marked read fewer rows at a time than Spark's 4,096, if the
 * footers of its largest files show that the rows are large. It also gives {@link DeltaCells} and
 * {@link IcebergCells} the physical plan.
 */
public final class SmallBatches extends ColumnarRule {
  private static final int SAMPLED_FILES = 3;

  /** However well a smaller file is compressed, it is not worth a look. */
  private static final long MIN_FILE_BYTES = 64 << 10;

  /** A scan keeps its batches unless they are larger than this. */
  private static final long MAX_BATCH_BYTES = 16 << 20;

  private static final long SMALL_BATCH_BYTES = 1 << 20;

  @Override
  public Rule<SparkPlan> preColumnarTransitions() {
    return new Rule<SparkPlan>() {
      @Override
      public SparkPlan apply(SparkPlan plan) {
        Trees.collect(plan, SparkPlan.class).forEach(IcebergCells::fit);
        return DeltaCells.fit(
            plan.transformUp(Scala.on(FileSourceScanExec.class, SmallBatches::fit)));
      }
    };
  }

  private static SparkPlan fit(FileSourceScanExec scan) {
    HadoopFsRelation files = scan.relation();
    boolean orc = files.fileFormat() instanceof OrcFileFormat;
    if (!files.options().contains(SketchFiles.MARK)
        || !(orc || files.fileFormat() instanceof ParquetFileFormat)
        || !SketchFiles.hasBinary(scan.requiredSchema())) {
      return scan;
    }
    List<FileStatus> largest = sample(ScanShim.files(scan), FileStatus::getLen, MIN_FILE_BYTES);
    if (largest.isEmpty()) {
      return scan;
    }
    SparkSession session = files.sparkSession();
    String setting = "spark.sql." + (orc ? "orc" : "parquet") + ".columnarReaderBatchSize";
    int usual = Integer.parseInt(session.conf().get(setting));
    Configuration hadoop = session.sessionState().newHadoopConfWithOptions(files.options());
    int rows = usual;
    for (FileStatus file : largest) {
      try {
        rows = Math.min(rows, orc ? ofOrc(file, hadoop, usual) : ofParquet(file, hadoop, usual));
      } catch (IOException | RuntimeException e) {
        // The scan will report this file, or skip it if the session says so.
      }
    }
    if (rows == usual) {
      return scan;
    }
    String batch = Integer.toString(rows);
    SparkSession fitted = sessionWith(session, setting, batch);
    return Scala.copy(scan, "relation", SketchFiles.marked(files, batch, fitted));
  }

  /** The files whose footers are worth a look. */
  static <T> List<T> sample(Stream<T> files, ToLongFunction<T> bytes, long minBytes) {
    return files
        .filter(file -> bytes.applyAsLong(file) >= minBytes)
        .sorted(Comparator.comparingLong(bytes).reversed())
        .limit(SAMPLED_FILES)
        .collect(Collectors.toList());
  }

  private static int ofParquet(FileStatus file, Configuration hadoop, int usual)
      throws IOException {
    return ofParquet(
        HadoopInputFile.fromStatus(file, hadoop),
        HadoopReadOptions.builder(hadoop, file.getPath()).build(),
        usual);
  }

  static int ofParquet(InputFile file, ParquetReadOptions options, int usual) throws IOException {
    try (ParquetFileReader reader = ParquetFileReader.open(file, options)) {
      return reader.getRowGroups().stream()
          .mapToInt(group -> batchRows(group.getRowCount(), group.getTotalByteSize(), usual))
          .min()
          .orElse(usual);
    }
  }

  private static int ofOrc(FileStatus file, Configuration hadoop, int usual) throws IOException {
    try (Reader reader =
        OrcFile.createReader(
            file.getPath(), OrcFile.readerOptions(hadoop).maxLength(file.getLen()))) {
      return batchRows(reader.getNumberOfRows(), reader.getRawDataSize(), usual);
    }
  }

  private static int batchRows(long rows, long bytes, int usual) {
    long rowBytes = bytes / Math.max(1, rows);
    return Math.min(rows, usual) * rowBytes <= MAX_BATCH_BYTES
        ? usual
        : (int) Math.max(1, SMALL_BATCH_BYTES / rowBytes);
  }

  /** A session that only carries settings: those of another, and one more. */
  static SparkSession sessionWith(SparkSession user, String key, String value) {
    SparkSession session = user.newSession();
    SQLConf settings = session.sessionState().conf();
    settings.clear();
    Scala.map(user.sessionState().conf().getAllConfs()).forEach(settings::setConfString);
    settings.setConfString(key, value);
    return session;
  }
}
