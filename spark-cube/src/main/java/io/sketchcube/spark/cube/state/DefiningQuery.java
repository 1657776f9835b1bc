package io.sketchcube.spark.cube.state;

import io.sketchcube.spark.cube.shape.Outcome;
import io.sketchcube.spark.cube.shape.Reason;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Trees;
import io.sketchcube.spark.store.catalog.PlainCatalog;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.expressions.BaseGroupingSets;
import org.apache.spark.sql.catalyst.expressions.Cube;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.CommandExecutionMode;

/** Analyzes the text of a cube's query against its source as that is now. */
final class DefiningQuery {
  private static final int MAX_CUBOIDS = 256;

  private DefiningQuery() {}

  static Outcome<LogicalPlan> analyze(SparkSession spark, CubeManifest manifest) {
    LogicalPlan parsed;
    try {
      parsed = spark.sessionState().sqlParser().parsePlan(manifest.query);
    } catch (ParseException e) {
      return Reason.DEFINITION.because(
          "its query does not parse: %s", String.valueOf(e.getMessage()));
    }
    Outcome.Objections objections = new Outcome.Objections();
    // Before the analysis, which would spell out every grouping set.
    Trees.collect(parsed, Aggregate.class)
        .forEach(aggregate -> countCuboids(aggregate, objections));
    Function<UnresolvedRelation, LogicalPlan> qualify =
        table -> qualified(spark, table, manifest, objections);
    return objections
        .or(parsed.transformUp(Scala.on(UnresolvedRelation.class, qualify)))
        .map(
            plan -> spark.sessionState().executePlan(plan, CommandExecutionMode.SKIP()).analyzed());
  }

  private static void countCuboids(Aggregate aggregate, Outcome.Objections objections) {
    double sets = 1;
    for (Expression key : Scala.list(aggregate.groupingExpressions())) {
      if (key instanceof Cube) {
        sets *= Math.pow(2, ((Cube) key).groupingSetIndexes().size());
      } else if (key instanceof BaseGroupingSets) {
        sets *= ((BaseGroupingSets) key).selectedGroupByExprs().size();
      }
    }
    if (sets > MAX_CUBOIDS) {
      String remedy = "Name those that queries need with GROUPING SETS";
      objections.add(
          Reason.DEFINITION,
          "it has %.0f cuboids, and the limit is %s. " + remedy,
          sets,
          MAX_CUBOIDS);
    }
  }

  /**
   * With its catalog and database, a name means the same in every session, and no temporary view.
   */
  private static LogicalPlan qualified(
      SparkSession spark,
      UnresolvedRelation table,
      CubeManifest manifest,
      Outcome.Objections objections) {
    List<String> parts = Scala.list(table.multipartIdentifier());
    boolean inDatabase =
        parts.size() == 2
            && !spark.sessionState().catalogManager().isCatalogRegistered(parts.get(0))
            && spark.sessionState().catalog().databaseExists(parts.get(0));
    if (parts.size() > 1 && !inDatabase) {
      return table;
    }
    // A manifest has no source yet while it is being defined.
    if (manifest.source.isEmpty() && !PlainCatalog.isCurrent(spark)) {
      objections.add(
          Reason.SOURCE,
          "%s is a table of the current catalog, and a cube's source is in the session catalog."
              + " Write spark_catalog.<database>.<table>",
          String.join(".", parts));
    }
    if (!inDatabase) {
      parts.add(0, manifest.database);
    }
    parts.add(0, "spark_catalog");
    return new UnresolvedRelation(Scala.seq(parts), table.options(), false);
  }
}
