package io.sketchcube.spark.interop;

import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** Spark's own parsing of a statement, with any parameters that it has. */
public interface PlanParser {
  LogicalPlan parse(String sql) throws ParseException;
}
