package io.sketchcube.spark.interop;

import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** The parser methods that only some Spark versions have: the side for Spark 3.5. */
public abstract class ParserShim implements ParserInterface {
  protected abstract ParserInterface delegate();

  /** Parses a statement, with the given function for the SQL that is Spark's own. */
  protected abstract LogicalPlan parse(String text, PlanParser spark)
      throws org.apache.spark.sql.catalyst.parser.ParseException;
}
