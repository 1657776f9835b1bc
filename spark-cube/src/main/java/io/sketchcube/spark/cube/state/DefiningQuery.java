package io.sketchcube.spark.cube.state;

import io.sketchcube.spark.cube.shape.Outcome;
import io.sketchcube.spark.cube.shape.Reason;
import io.sketchcube.spark.interop.Catalogs;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Shims;
import io.sketchcube.spark.interop.Trees;
import io.sketchcube.spark.store.catalog.Name;
import io.sketchcube.spark.store.catalog.PlainCatalog;
import io.sketchcube.spark.store.catalog.Tables;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.AliasIdentifier;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.expressions.BaseGroupingSets;
import org.apache.spark.sql.catalyst.expressions.Cube;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.jspecify.annotations.Nullable;

/** Analyzes the text of a cube's query against its source as that is now. */
public final class DefiningQuery {
  private static final int MAX_CUBOIDS = 256;

  private DefiningQuery() {}

  /** If {@code known} is given, it is a query's own scan of the source. */
  static Outcome<LogicalPlan> analyze(
      SparkSession spark, CubeManifest manifest, @Nullable LogicalPlan known) {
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
        table -> {
          UnresolvedRelation named = qualified(spark, table, manifest);
          boolean folder = isFolder(table, manifest);
          if (known == null || !(folder || isPlainTable(named, known))) {
            return named;
          }
          scala.collection.immutable.List<String> parts =
              (folder ? table : named).multipartIdentifier().toList();
          return new SubqueryAlias(
              new AliasIdentifier(parts.last(), parts.take(parts.size() - 1)), known);
        };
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

  /** Spark would list such a folder again, and run a job to learn its schema. */
  private static boolean isFolder(UnresolvedRelation table, CubeManifest manifest) {
    String first = table.multipartIdentifier().head().toLowerCase(Locale.ROOT);
    return isPath(Scala.list(table.multipartIdentifier()))
        && !first.equals("delta")
        && manifest.source.startsWith(first + ".`");
  }

  /**
   * Spark would ask the metastore for it again. A CHAR column is padded only in a scan that is
   * analyzed anew.
   */
  private static boolean isPlainTable(UnresolvedRelation table, LogicalPlan known) {
    CatalogTable entry = Tables.scannedBy(known);
    return entry != null
        && known instanceof LogicalRelation
        && entry.provider().exists(format -> format.matches("(?i)parquet|orc|csv|json"))
        && table.options().isEmpty()
        && String.join(".", Scala.<String>list(table.multipartIdentifier()))
            .equalsIgnoreCase(Name.CATALOG + "." + Name.of(entry.identifier()))
        && !CharVarcharUtils.hasCharVarchar(CharVarcharUtils.getRawSchema(entry.schema()));
  }

  private static boolean isPath(List<String> name) {
    return name.size() == 2 && name.get(1).contains("/");
  }

  /** Records where the session looks for the query's tables, for {@link #qualified}. */
  public static void noteNamespace(SparkSession spark, CubeManifest manifest) {
    List<String> onPath = namespaceOnPath(spark, manifest.query);
    if (onPath.size() == 2 && onPath.get(0).equalsIgnoreCase(Name.CATALOG)) {
      manifest.database = onPath.get(1);
    } else if (!onPath.isEmpty()) {
      manifest.namespace.addAll(onPath);
    } else if (!PlainCatalog.isCurrent(spark)) {
      manifest.namespace.add(Catalogs.current(spark).name());
      Collections.addAll(manifest.namespace, Catalogs.currentNamespace(spark));
    }
  }

  /** The catalog and database in which SET PATH finds a table that the query names alone. */
  private static List<String> namespaceOnPath(SparkSession spark, String query) {
    if (!Boolean.parseBoolean(spark.conf().get("spark.sql.path.enabled", "false"))) {
      return Collections.emptyList();
    }
    try {
      LogicalPlan parsed = spark.sessionState().sqlParser().parsePlan(query);
      for (UnresolvedRelation table : Trees.collect(parsed, UnresolvedRelation.class)) {
        if (table.multipartIdentifier().size() == 1) {
          LogicalPlan found = Shims.frame(spark, table).queryExecution().analyzed();
          if (found instanceof SubqueryAlias) {
            return Scala.list(((SubqueryAlias) found).identifier().qualifier());
          }
        }
      }
    } catch (AnalysisException e) {
      // The analysis of the whole definition reports it.
    }
    return Collections.emptyList();
  }

  /**
   * With its catalog and database, a name means the same in every session, and no temporary view.
   */
  private static UnresolvedRelation qualified(
      SparkSession spark, UnresolvedRelation table, CubeManifest manifest) {
    List<String> parts = Scala.list(table.multipartIdentifier());
    List<String> current =
        manifest.namespace.isEmpty()
            ? Arrays.asList(Name.CATALOG, manifest.database)
            : manifest.namespace;
    if (parts.size() == 1) {
      parts.addAll(0, current);
    } else if (!isPath(parts)
        && !Catalogs.exists(spark, parts.get(0))
        && (!manifest.namespace.isEmpty()
            || (parts.size() == 2
                && spark.sessionState().catalog().databaseExists(parts.get(0))))) {
      parts.add(0, current.get(0));
    }
    return new UnresolvedRelation(Scala.seq(parts), table.options(), false);
  }
}
