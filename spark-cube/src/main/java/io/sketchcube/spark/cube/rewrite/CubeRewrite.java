package io.sketchcube.spark.cube.rewrite;

import static java.util.stream.Collectors.toList;

import io.sketchcube.SketchException;
import io.sketchcube.spark.cube.match.Match;
import io.sketchcube.spark.cube.shape.Outcome;
import io.sketchcube.spark.cube.shape.QueryShape;
import io.sketchcube.spark.cube.shape.Reason;
import io.sketchcube.spark.cube.shape.ShapeReader;
import io.sketchcube.spark.cube.state.CubeState;
import io.sketchcube.spark.cube.state.CubeVersion;
import io.sketchcube.spark.cube.state.SourceMark;
import io.sketchcube.spark.cube.state.StoredCube;
import io.sketchcube.spark.dictionary.numbering.StoredDictionary;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Setting;
import io.sketchcube.spark.store.catalog.Name;
import io.sketchcube.spark.store.catalog.Rights;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedException;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.SQLConf;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives each aggregation over a table that has cubes to the cube that reads least. */
public final class CubeRewrite {
  /** The columns of {@link #explain}. */
  public static final String EXPLANATION =
      "cube STRING, cuboid STRING, fresh_segments INT, stale_segments INT, reason STRING";

  private static final Logger LOG = LoggerFactory.getLogger(CubeRewrite.class);

  private final SparkSession spark;
  private final SQLConf settings;
  private final CubeVersion.Cache versions;

  /** For each aggregation so far, what each of its cubes reads. */
  private final List<Map<String, Outcome<Reading>>> verdicts = new ArrayList<>();

  public CubeRewrite(SparkSession spark, CubeVersion.Cache versions) {
    this.spark = spark;
    this.settings = spark.sessionState().conf();
    this.versions = versions;
  }

  /** Whether a cube might answer part of a plan. It reads no storage. */
  public static boolean mayApply(LogicalPlan plan, SQLConf settings) {
    return SourceMark.cubesIn(plan).findAny().isPresent() && Setting.REWRITE.isOn(settings);
  }

  /** The plan with every aggregation that a cube can answer restated, or else the same plan. */
  public LogicalPlan apply(LogicalPlan plan) {
    if (!mayApply(plan, settings)) {
      return plan;
    }
    ShapeReader shapes = new ShapeReader(plan, settings.ansiEnabled());
    return plan.transformUpWithSubqueries(Scala.on(Aggregate.class, node -> rewrite(node, shapes)));
  }

  private LogicalPlan rewrite(Aggregate aggregate, ShapeReader shapes) {
    Map<String, Outcome<Reading>> readings = new LinkedHashMap<>();
    verdicts.add(readings);
    Reading best = null;
    Stream<String> cubes = shapes.tablesOf(aggregate).stream().flatMap(SourceMark::cubesOf);
    for (String cube : cubes.distinct().collect(toList())) {
      Outcome<Reading> reading =
          guarded(cube, () -> shapes.read(aggregate, null).then(shape -> consider(cube, shape)));
      readings.put(cube, reading);
      if (!reading.isDeclined() && (best == null || reading.get().isLessThan(best))) {
        best = reading.get();
      }
    }
    return best == null ? aggregate : use(best, readings, aggregate);
  }

  private LogicalPlan use(
      Reading best, Map<String, Outcome<Reading>> readings, Aggregate aggregate) {
    String winner = best.cube.cube.name.toString();
    Outcome<LogicalPlan> plan = guarded(winner, () -> Outcome.of(new RollupPlan(best).build()));
    Outcome<Reading> outdone = Reason.OUTDONE.because("%s reads less", winner);
    readings.replaceAll(
        (cube, reading) -> reading.then(each -> each == best ? plan.map(built -> best) : outdone));
    return plan.isDeclined() ? aggregate : plan.get();
  }

  private Outcome<Reading> consider(String name, QueryShape shape) {
    StoredCube stored = StoredCube.open(spark, Name.parse(spark, name));
    Outcome<CubeState> cube = CubeState.of(stored, versions.latest(stored.log), shape.relation);
    return cube.then(state -> Match.all(shape, state.definition, state.source.segmentColumns()))
        .then(matches -> Reading.of(cube.get(), matches));
  }

  /** Whatever goes wrong with a cube, the source can still answer. */
  private <T> Outcome<T> guarded(String cube, Supplier<Outcome<T>> step) {
    try {
      return step.get();
    } catch (Exception e) {
      if (isForeseen(e)) {
        LOG.debug("Passing over the cube {}", cube, e);
        return Reason.UNREADABLE.because("%s", e.getMessage() == null ? e : e.getMessage());
      }
      // An extension may deny the cube's own query in the analyzer, by an exception of any type.
      if (!isVisible(cube)) {
        return Reason.HIDDEN.because("you may not read all of its columns");
      }
      if (Setting.FAIL_ON_BUG.isOn(settings)) {
        throw e;
      }
      LOG.error("A bug in Sketchcube keeps the cube {} from answering. Please report it", cube, e);
      return Reason.BUG.because("a bug in Sketchcube, which the log shows in full: %s", e);
    }
  }

  /** Damage, a failure of storage, or an error that Spark has for its users. */
  private static boolean isForeseen(Exception failure) {
    if (failure instanceof SparkThrowable) {
      return !((SparkThrowable) failure).isInternalError()
          && !(failure instanceof UnresolvedException);
    }
    return failure instanceof SketchException
        || ExceptionUtils.indexOfType(failure, IOException.class) >= 0;
  }

  /**
   * One row for each cube of each aggregation: the cuboid that it reads, or why it is passed over.
   */
  public List<Row> explain(LogicalPlan plan) {
    new Rights(spark).require(() -> StoredDictionary.bindLookups(spark, plan));
    apply(spark.sharedState().cacheManager().useCachedData(plan));
    // The optimizer may have dropped a table from the plan before its rights were checked.

    List<Row> rows =
        verdicts.stream()
            .flatMap(readings -> readings.entrySet().stream())
            .filter(verdict -> isVisible(verdict.getKey()))
            .map(verdict -> row(verdict.getKey(), verdict.getValue()))
            .collect(toList());
    String reason =
        Setting.REWRITE.isOn(settings)
            ? "the query aggregates no table that has a cube, or reads it from Spark's cache"
            : Setting.REWRITE.key + " is false";
    return rows.isEmpty()
        ? Collections.singletonList(RowFactory.create(null, null, null, null, reason))
        : rows;
  }

  private boolean isVisible(String cube) {
    Runnable check =
        () -> StoredCube.find(spark, Name.parse(spark, cube)).ifPresent(StoredCube::requireVisible);
    return new Rights(spark).allows(check);
  }

  private static Row row(String cube, Outcome<Reading> verdict) {
    if (verdict.isDeclined()) {
      return RowFactory.create(cube, null, null, null, verdict.explanation());
    }
    Reading reading = verdict.get();
    Name cuboid = reading.cube.manifest.table(reading.cube.cube.name, reading.match.cuboid.number);
    return RowFactory.create(
        cube, cuboid.toString(), reading.fresh.size(), reading.stale.size(), null);
  }
}
