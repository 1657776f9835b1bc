package io.sketchcube.spark.dictionary.join;

import io.sketchcube.spark.interop.JavaPlan;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;

/** Feeds unsafe rows to Spark's operators, without the copy that its own scan of an RDD makes. */
public final class GivenRowsExec extends JavaPlan {
  private final scala.collection.immutable.List<Attribute> output;
  private final transient RDD<InternalRow> rows;

  public GivenRowsExec(scala.collection.Seq<Attribute> output, RDD<InternalRow> rows) {
    this.output = output.toList();
    this.rows = rows;
  }

  @Override
  public List<Object> fields() {
    return Arrays.asList(output, rows);
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return output;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return rows;
  }
}
