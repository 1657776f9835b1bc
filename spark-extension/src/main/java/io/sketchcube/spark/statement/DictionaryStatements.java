package io.sketchcube.spark.statement;

import static java.util.stream.Collectors.toList;

import io.sketchcube.SketchException;
import io.sketchcube.spark.dictionary.SketchDictionary;
import io.sketchcube.spark.dictionary.numbering.StoredDictionary;
import io.sketchcube.spark.interop.PlanParser;
import io.sketchcube.spark.interop.Shims;
import io.sketchcube.spark.store.catalog.Name;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** The {@code SKETCH DICTIONARY} statements. */
final class DictionaryStatements {
  private DictionaryStatements() {}

  static LogicalPlan parse(String statement, StatementScanner scanner, PlanParser sparkParser)
      throws ParseException {
    switch (statement) {
      case "CREATE DICTIONARY":
        boolean ifMissing = scanner.accept("IF", "NOT", "EXISTS");
        Function<SparkSession, String> created = name(scanner);
        return SketchCommand.of(
            statement,
            spark -> {
              if (ifMissing) {
                SketchDictionary.createIfMissing(spark, created.apply(spark));
              } else {
                SketchDictionary.create(spark, created.apply(spark));
              }
            });
      case "EXTEND DICTIONARY":
        Function<SparkSession, SketchDictionary> extended = existing(scanner);
        scanner.expect(scanner.accept("AS"), "AS and a query");
        return SketchCommand.of(
            statement,
            "added_keys BIGINT",
            (spark, query) ->
                SketchCommand.row(extended.apply(spark).extend(Shims.frame(spark, query.get(0)))),
            query(scanner, sparkParser));
      case "COMPACT DICTIONARY":
        Function<SparkSession, SketchDictionary> compacted = existing(scanner);
        return SketchCommand.of(
            statement,
            "files INT",
            (spark, none) -> SketchCommand.row(compacted.apply(spark).compact()));
      case "DROP DICTIONARY":
        boolean ifExists = scanner.accept("IF", "EXISTS");
        Function<SparkSession, String> dropped = name(scanner);
        return SketchCommand.of(
            statement,
            spark -> {
              if (!SketchDictionary.dropIfExists(spark, dropped.apply(spark)) && !ifExists) {
                throw StoredDictionary.missing(Name.stored(dropped.apply(spark)));
              }
            });
      case "SHOW DICTIONARIES":
        return SketchCommand.of(
            statement,
            "dictionary STRING, keys BIGINT, bytes BIGINT, space BIGINT, location STRING",
            (spark, none) ->
                SketchDictionary.list(spark).stream()
                    .map(DictionaryStatements::describe)
                    .collect(toList()));
      default:
        throw new SketchException(
            "there is no statement "
                + statement.replace(" ", " SKETCH ")
                + ". Use CREATE, EXTEND, COMPACT or DROP SKETCH DICTIONARY, or SHOW SKETCH"
                + " DICTIONARIES");
    }
  }

  /** A damaged dictionary is still listed, with the fault in place of its location. */
  private static Row describe(SketchDictionary dictionary) {
    try {
      return RowFactory.create(
          dictionary.name(),
          dictionary.size(),
          dictionary.bytes(),
          dictionary.space(),
          dictionary.location());
    } catch (SketchException e) {
      return RowFactory.create(dictionary.name(), null, null, dictionary.space(), e.getMessage());
    }
  }

  /** Reads a name, which is completed with the current database when the statement runs. */
  static Function<SparkSession, String> name(StatementScanner scanner) {
    List<String> parts = scanner.name();
    return spark -> Name.of(spark, parts).sql();
  }

  /** Has Spark parse the rest of a statement, and refuses anything that would change data. */
  static LogicalPlan query(StatementScanner scanner, PlanParser sparkParser) throws ParseException {
    String text = scanner.query();
    LogicalPlan plan = sparkParser.parse(text);
    if (plan.exists(
        node ->
            node instanceof org.apache.spark.sql.catalyst.plans.logical.Command
                || node.nodeName().startsWith("InsertInto"))) {
      throw new SketchException(SketchException.quote(text) + " is not a query. Write a SELECT");
    }
    return plan;
  }

  private static Function<SparkSession, SketchDictionary> existing(StatementScanner scanner) {
    Function<SparkSession, String> name = name(scanner);
    return spark -> SketchDictionary.open(spark, name.apply(spark));
  }
}
