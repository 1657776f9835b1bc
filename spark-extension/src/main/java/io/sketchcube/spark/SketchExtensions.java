package io.sketchcube.spark;

import static java.util.Arrays.asList;

import io.sketchcube.function.Catalog;
import io.sketchcube.function.SqlFunction;
import io.sketchcube.spark.aggregate.SketchAggregationStrategy;
import io.sketchcube.spark.aggregate.UnbucketScans;
import io.sketchcube.spark.cells.SketchFiles;
import io.sketchcube.spark.cells.SmallBatches;
import io.sketchcube.spark.cube.state.CubeVersion;
import io.sketchcube.spark.dictionary.lookup.DictionaryLookup;
import io.sketchcube.spark.dictionary.lookup.PlaceLookups;
import io.sketchcube.spark.distinct.DistinctAggregationStrategy;
import io.sketchcube.spark.distinct.TakeDistinctAggregates;
import io.sketchcube.spark.execution.NoteAsker;
import io.sketchcube.spark.execution.Part;
import io.sketchcube.spark.execution.PendingRewrites;
import io.sketchcube.spark.expression.BitmapGuard;
import io.sketchcube.spark.expression.FuseCounts;
import io.sketchcube.spark.expression.Registration;
import io.sketchcube.spark.expression.TagJoinedBitmaps;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Shims;
import io.sketchcube.spark.interop.SparkLine;
import io.sketchcube.spark.statement.SketchCommand;
import io.sketchcube.spark.statement.SketchParser;
import io.sketchcube.spark.store.catalog.StoredRelation;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.apache.spark.package$;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import org.apache.spark.sql.execution.SparkStrategy;
import org.slf4j.LoggerFactory;
import scala.runtime.BoxedUnit;

/**
 * Switches Sketchcube on. Either set {@code
 * spark.sql.extensions=io.sketchcube.spark.SketchExtensions}, or call {@link #register} on a
 * session that is already running.
 */
public final class SketchExtensions implements SparkSessionExtensionsProvider {
  /** Spark would run a rule that is injected twice twice. */
  private static final Set<SparkSessionExtensions> EXTENDED =
      Collections.synchronizedSet(Collections.newSetFromMap(new java.util.WeakHashMap<>()));

  private static final Part FUNCTIONS =
      new Part("The sketch functions are missing.", Collections::emptyList);
  private static final Part GUARD =
      new Part(
          "Spark's bitmap_* functions will not refuse Sketchcube's values in DataFrame code.",
          () -> asList(BitmapGuard.InColumnCalls.class));
  private static final Part STATEMENTS =
      new Part("The SKETCH statements are missing.", Collections::emptyList);
  private static final Part HISTORY =
      new Part("SHOW SKETCH QUERIES stays empty.", Collections::emptyList);
  private static final Part REWRITES =
      new Part(
          "No query reads a cube, and the dict_* functions fail.",
          () -> asList(PendingRewrites.Mark.class, PlaceLookups.class));
  private static final Part SKETCH_OPERATOR =
      new Part(
          "Sketch aggregates run in Spark's slower operator.",
          () -> asList(SketchAggregationStrategy.class));
  private static final Part DISTINCT_OPERATOR =
      new Part(
          "COUNT(DISTINCT) is left to Spark.",
          () -> asList(TakeDistinctAggregates.class, DistinctAggregationStrategy.class));
  private static final Part SPLITS =
      new Part(
          "A bucketed table is aggregated with one task for each bucket.",
          () -> asList(UnbucketScans.class));
  private static final Part LARGE_CELLS =
      new Part(
          "Files with sketches of megabytes need a large heap.",
          () -> asList(SketchFiles.class, SmallBatches.class));
  private static final Part COUNTS =
      new Part(
          "A sketch that is only counted is still serialized.", () -> asList(FuseCounts.class));

  private static final Part JOINS =
      new Part(
          "A join copies a bitmap for each of its rows.", () -> asList(TagJoinedBitmaps.class));

  /** Called by Spark. */
  public SketchExtensions() {}

  /** Called by Spark. */
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    if (SparkLine.has(package$.MODULE$.SPARK_VERSION())) {
      inject(extensions);
    } else {
      LoggerFactory.getLogger(SketchExtensions.class).warn("Sketchcube is off. {}", wrongJar());
    }
    return BoxedUnit.UNIT;
  }

  /**
   * Switches Sketchcube on in a running session, and in the sessions made from it afterwards.
   *
   * <p>Spark cannot change the parser or the rules of a session that is running. The given session
   * therefore gets the sketch functions and the operators, and the returned one all of Sketchcube.
   *
   * @return a copy of the session, with its settings and temporary views, that also has the {@code
   *     SKETCH} statements, the dictionary functions and the cube rewrite
   */
  public static SparkSession register(SparkSession session) {
    if (!SparkLine.has(package$.MODULE$.SPARK_VERSION())) {
      throw new IllegalStateException(wrongJar());
    }
    inject(Shims.extensions(session));
    // Only Spark knows under which name its registry keeps an extension's function.
    SparkSessionExtensions ours = new SparkSessionExtensions();
    functions().forEach(function -> function.injectInto(ours));
    ours.registerFunctions(session.sessionState().functionRegistry());
    List<SparkStrategy> strategies = Scala.list(session.experimental().extraStrategies());
    if (strategies.stream().noneMatch(Part.Strategy.class::isInstance)) {
      strategies.add(sketchOperator());
      strategies.add(distinctOperator(session));
      session.experimental().extraStrategies_$eq(Scala.seq(strategies));
    }
    return Shims.cloneSession(session);
  }

  private static String wrongJar() {
    return String.format(
        "This jar is for Spark %s, not %s. There is one jar for Spark 3.5 and one for Spark 4",
        SparkLine.NAME, package$.MODULE$.SPARK_VERSION());
  }

  private static List<Registration> functions() {
    List<Registration> functions = Registration.all();
    for (SqlFunction function : Catalog.sparkOnly()) {
      functions.add(
          Registration.of(
              function,
              arguments -> DictionaryLookup.of(SparkSession.active(), function, arguments)));
    }
    return functions;
  }

  private static SparkStrategy sketchOperator() {
    return SKETCH_OPERATOR.strategy(() -> new SketchAggregationStrategy());
  }

  private static SparkStrategy distinctOperator(SparkSession session) {
    return DISTINCT_OPERATOR.strategy(() -> new DistinctAggregationStrategy(session));
  }

  private static void inject(SparkSessionExtensions spark) {
    if (!EXTENDED.add(spark)) {
      return;
    }
    FUNCTIONS.attempt(() -> functions().forEach(function -> function.injectInto(spark)));
    GUARD.attempt(() ->
        spark.injectPostHocResolutionRule(
            session -> GUARD.rule(() -> new BitmapGuard.InColumnCalls())));
    STATEMENTS.attempt(() -> {
      spark.injectPostHocResolutionRule(
          session -> STATEMENTS.rule(() -> new SketchCommand.DetachQuery()));
      spark.injectParser(
          (session, parser) -> STATEMENTS.attempt(() -> SketchParser.before(parser), parser));
      // Not wrapped, since StoredRelation looks for it. It touches no plan but ours.
      SparkStrategy stored = new StoredRelation.Strategy();
      spark.injectPlannerStrategy(session -> stored);
    });
    REWRITES.attempt(() -> {
      CubeVersion.Cache versions = new CubeVersion.Cache();
      spark.injectPlanNormalizationRule(
          session -> REWRITES.rule(() -> new PendingRewrites.Mark(session, versions)));
      spark.injectColumnar(session -> REWRITES.columnar(() -> new PlaceLookups()));
    });
    HISTORY.attempt(
        () -> spark.injectPreCBORule(session -> HISTORY.rule(() -> new NoteAsker(session))));
    SKETCH_OPERATOR.attempt(() -> spark.injectPlannerStrategy(session -> sketchOperator()));
    DISTINCT_OPERATOR.attempt(() -> {
      spark.injectPlannerStrategy(SketchExtensions::distinctOperator);
      spark.injectPreCBORule(session -> DISTINCT_OPERATOR.rule(() -> new TakeDistinctAggregates()));
    });
    SPLITS.attempt(
        () -> spark.injectColumnar(session -> SPLITS.columnar(() -> new UnbucketScans())));
    LARGE_CELLS.attempt(() -> {
      spark.injectPreCBORule(session -> LARGE_CELLS.rule(() -> new SketchFiles(session)));
      spark.injectColumnar(session -> LARGE_CELLS.columnar(() -> new SmallBatches()));
    });
    COUNTS.attempt(() -> spark.injectPreCBORule(session -> COUNTS.rule(() -> new FuseCounts())));
    JOINS.attempt(
        () -> spark.injectPreCBORule(session -> JOINS.rule(() -> new TagJoinedBitmaps())));
  }
}
