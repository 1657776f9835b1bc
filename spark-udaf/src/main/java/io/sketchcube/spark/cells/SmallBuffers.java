package io.sketchcube.spark.cells;

import io.sketchcube.spark.interop.Scala;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.Job;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.execution.datasources.orc.OrcFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * Has a write look at its memory every few rows, where Parquet would hold a hundred sketches of any
 * size and ORC a thousand. What the user has set stays.
 */
public final class SmallBuffers {
  static final String FEW_ROWS = "4";

  /** A reader holds a whole row group or stripe, and no batch reaches beyond one. */
  static final String GROUP_BYTES = Integer.toString(32 << 20);

  private SmallBuffers() {}

  static LogicalPlan of(InsertIntoHadoopFsRelationCommand write, SparkSession session) {
    FileFormat format = write.fileFormat();
    Configuration present = session.sessionState().newHadoopConfWithOptions(write.options());
    Map<String, String> wanted;
    if (format.getClass() == ParquetFileFormat.class) {
      wanted = forParquet(Scala.list(write.outputColumns()), present);
    } else if (format.getClass() == OrcFileFormat.class) {
      wanted = forOrc(present);
      format = new Orc();
    } else {
      return write;
    }
    scala.collection.immutable.Map<String, String> options = write.options();
    for (Map.Entry<String, String> option : wanted.entrySet()) {
      options = Scala.updated(options, option.getKey(), option.getValue());
    }
    return Scala.copy(write, "fileFormat", format, "options", options);
  }

  /** The options to add for these columns, given the user's. */
  public static Map<String, String> forParquet(List<Attribute> columns, Configuration present) {
    Map<String, String> wanted = new LinkedHashMap<>();
    String dictionary = "parquet.enable.dictionary";
    String least = "parquet.page.size.row.check.min";
    String most = "parquet.page.size.row.check.max";
    if (present.get(least) == null && present.get(most) == null) {
      wanted.put(least, FEW_ROWS);
      // Hadoop expands this, so it follows a minimum that a Delta table's property sets later.
      wanted.put(most, "${" + least + "}");
    }
    for (Attribute column : columns) {
      if (column.dataType().equals(DataTypes.BinaryType) && present.get(dictionary) == null) {
        wanted.put(dictionary + "#" + column.name(), "false");
      }
    }
    wanted.put("parquet.block.size", GROUP_BYTES);
    wanted.keySet().removeIf(key -> present.get(key) != null);
    return wanted;
  }

  private static Map<String, String> forOrc(Configuration present) {
    Map<String, String> wanted = new LinkedHashMap<>();
    if (present.get("hive.exec.orc.default.stripe.size") == null) {
      wanted.put("orc.stripe.size", GROUP_BYTES);
    }
    wanted.put("orc.rows.between.memory.checks", FEW_ROWS);
    wanted.keySet().removeIf(key -> present.get(key) != null);
    return wanted;
  }

  /** Spark takes the size of ORC's batch from the session alone. */
  private static final class Orc extends OrcFileFormat {
    private static final long serialVersionUID = 1;
    private static final String BATCH = "spark.sql.orc.columnarWriterBatchSize";

    @Override
    public OutputWriterFactory prepareWrite(
        SparkSession session,
        Job job,
        scala.collection.immutable.Map<String, String> options,
        StructType schema) {
      boolean chosen = session.sessionState().conf().contains(BATCH);
      return super.prepareWrite(
          chosen ? session : SmallBatches.sessionWith(session, BATCH, FEW_ROWS),
          job,
          options,
          schema);
    }
  }
}
