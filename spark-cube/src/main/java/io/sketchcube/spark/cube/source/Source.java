package io.sketchcube.spark.cube.source;

import io.sketchcube.spark.cube.shape.Outcome;
import io.sketchcube.spark.cube.shape.Reason;
import io.sketchcube.spark.store.catalog.Name;
import io.sketchcube.spark.store.log.Digest;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** What a cube needs of a table. A new format is a class, and its entry in {@link #of}. */
public interface Source {
  /** The source that a plan scans. */
  static Outcome<Source> of(SparkSession spark, LogicalPlan relation) {
    if (FileTable.isScannedBy(relation)) {
      return new FileTable(spark, relation).checked();
    }
    if (HiveTable.isScannedBy(relation)) {
      return new HiveTable(spark, relation).checked();
    }
    return Reason.SOURCE.because(
        "the source is not a plain Parquet, ORC, CSV or JSON table of the session catalog, so its"
            + " files do not show all its changes");
  }

  Name identity();

  /** A digest of all that decides which rows the files stand for. If it changes, all is stale. */
  String format();

  /** Objects to an expression whose value a segment's files do not decide. */
  default void check(Expression value, Outcome.Objections objections) {}

  /** The columns that have one value in each segment. */
  List<Attribute> segmentColumns();

  /** The id of a row's segment, which is never negative. */
  Expression segmentId();

  /** The segments that meet some conditions on the {@link #segmentColumns}, as they are now. */
  Outcome<State> pin(List<Expression> conditions);

  /** Some segments at one moment. */
  interface State {
    /** By id, those that have files. */
    Map<Long, SegmentFiles> segments();

    /** A plan that reads the rows of one or more of them. */
    LogicalPlan read(Collection<Long> ids);
  }

  /** The files of one segment. */
  final class SegmentFiles {
    /** For each file, a text that changes whenever its rows do. */
    final List<String> files = new ArrayList<>();

    /** Whether they are known to have changed since they were listed. */
    boolean outdated;

    /** A digest of the files. An empty one matches nothing. */
    public String fingerprint() {
      Collections.sort(files);
      return outdated ? "" : Digest.of(String.join("\n", files));
    }
  }
}
