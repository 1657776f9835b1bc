package io.sketchcube.spark.statement;

import static io.sketchcube.spark.statement.DictionaryStatements.name;
import static java.util.stream.Collectors.toList;

import io.sketchcube.SketchException;
import io.sketchcube.spark.cube.RefreshReport;
import io.sketchcube.spark.cube.SketchCube;
import io.sketchcube.spark.cube.rewrite.CubeRewrite;
import io.sketchcube.spark.cube.state.CubeVersion;
import io.sketchcube.spark.cube.state.StoredCube;
import io.sketchcube.spark.interop.PlanParser;
import io.sketchcube.spark.interop.Shims;
import io.sketchcube.spark.store.catalog.Name;
import java.util.Collections;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** The {@code SKETCH CUBE} statements. */
final class CubeStatements {
  private CubeStatements() {}

  static LogicalPlan parse(String statement, StatementScanner scanner, PlanParser sparkParser)
      throws ParseException {
    switch (statement) {
      case "CREATE CUBE":
        return create(statement, scanner);
      case "REFRESH CUBE":
        Function<SparkSession, String> refreshed = name(scanner);
        boolean full = scanner.accept("FULL");
        return SketchCommand.of(
            statement,
            "added_segments INT, rebuilt_segments INT, dropped_segments INT, unchanged_segments"
                + " INT",
            (spark, none) -> {
              SketchCube cube = SketchCube.open(spark, refreshed.apply(spark));
              RefreshReport report = full ? cube.refreshFully() : cube.refresh();
              return SketchCommand.row(
                  report.added(), report.rebuilt(), report.dropped(), report.unchanged());
            });
      case "EXPLAIN CUBE":
        return SketchCommand.of(
            statement,
            CubeRewrite.EXPLANATION,
            (spark, query) ->
                new CubeRewrite(spark, new CubeVersion.Cache())
                    .explain(Shims.frame(spark, query.get(0)).queryExecution().analyzed()),
            DictionaryStatements.query(scanner, sparkParser));
      case "DESCRIBE CUBE":
      case "DESC CUBE":
        Function<SparkSession, String> described = name(scanner);
        return SketchCommand.of(
            statement,
            SketchCube.DESCRIPTION,
            (spark, none) -> SketchCube.open(spark, described.apply(spark)).describe());
      case "DROP CUBE":
        boolean ifExists = scanner.accept("IF", "EXISTS");
        Function<SparkSession, String> dropped = name(scanner);
        return SketchCommand.of(
            statement,
            spark -> {
              if (!SketchCube.dropIfExists(spark, dropped.apply(spark)) && !ifExists) {
                throw StoredCube.missing(Name.stored(dropped.apply(spark)));
              }
            });
      case "SHOW CUBES":
        return SketchCommand.of(
            statement,
            "cube STRING, source STRING, query STRING",
            (spark, none) ->
                SketchCube.list(spark).stream().map(CubeStatements::describe).collect(toList()));
      default:
        throw new SketchException(
            "there is no statement "
                + statement.replace(" ", " SKETCH ")
                + ". Use CREATE, REFRESH, DESCRIBE, EXPLAIN or DROP SKETCH CUBE, or SHOW SKETCH"
                + " CUBES");
    }
  }

  private static LogicalPlan create(String statement, StatementScanner scanner) {
    boolean ifMissing = scanner.accept("IF", "NOT", "EXISTS");
    Function<SparkSession, String> created = name(scanner);
    Map<String, String> options =
        scanner.accept("OPTIONS") ? scanner.options() : Collections.emptyMap();
    scanner.expect(scanner.accept("AS"), "AS and a query");
    String query = scanner.query();
    return SketchCommand.of(
        statement,
        spark -> {
          if (ifMissing) {
            SketchCube.createIfMissing(spark, created.apply(spark), query, options);
          } else {
            SketchCube.create(spark, created.apply(spark), query, options);
          }
        });
  }

  /** A damaged cube is still listed, with the fault in place of its query. */
  private static Row describe(SketchCube cube) {
    try {
      return RowFactory.create(cube.name(), cube.source(), cube.query());
    } catch (SketchException e) {
      return RowFactory.create(cube.name(), null, e.getMessage());
    }
  }
}
