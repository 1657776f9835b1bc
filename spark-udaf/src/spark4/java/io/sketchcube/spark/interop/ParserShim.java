package io.sketchcube.spark.interop;

import org.apache.spark.sql.catalyst.parser.ParameterContext;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.StructType;

/** The parser methods that only some Spark versions have: the side for Spark 4.1. */
public abstract class ParserShim implements ParserInterface {
  protected abstract ParserInterface delegate();

  /** Parses a statement, with the given function for the SQL that is Spark's own. */
  protected abstract LogicalPlan parse(String text, PlanParser spark) throws ParseException;

  @Override
  public final LogicalPlan parsePlanWithParameters(String text, ParameterContext parameters)
      throws ParseException {
    return parse(text, sql -> delegate().parsePlanWithParameters(sql, parameters));
  }

  @Override
  public final StructType parseRoutineParam(String text) throws ParseException {
    return delegate().parseRoutineParam(text);
  }
}
