package io.sketchcube.spark.cube.refresh;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.sketchcube.spark.cube.definition.Definition;
import io.sketchcube.spark.cube.measure.DistinctMeasure;
import io.sketchcube.spark.cube.measure.Measure;
import io.sketchcube.spark.cube.shape.Stability;
import io.sketchcube.spark.cube.source.Source;
import io.sketchcube.spark.cube.state.CubeManifest;
import io.sketchcube.spark.cube.state.CubeState;
import io.sketchcube.spark.dictionary.lookup.DictionaryLookup;
import io.sketchcube.spark.dictionary.numbering.StoredDictionary;
import io.sketchcube.spark.interop.Setting;
import io.sketchcube.spark.interop.Shims;
import io.sketchcube.spark.interop.Trees;
import io.sketchcube.spark.store.log.DataFile;
import io.sketchcube.spark.store.log.ManifestLog;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataTypes;

/**
 * Builds all cuboids of some segments in a work folder: the finest from the source, and each other
 * from its smallest parent, unless a sum may overflow.
 */
final class SegmentBuilder {
  private final CubeState state;
  private final Definition definition;
  private final ManifestLog<CubeManifest> log;
  private final String work;
  private final List<CubeManifest.Segment> segments = new ArrayList<>();

  /** A copy of the user's session, with the settings that a build needs. */
  private final SparkSession spark;

  SegmentBuilder(CubeState state, String work) {
    this.state = state;
    this.definition = state.definition;
    this.log = state.cube.log;
    this.work = work;
    spark = Shims.cloneSession(state.cube.spark);
    // A segment that is built again must not be answered from itself.
    spark.conf().set(Setting.REWRITE.key, false);
    // The other modes refuse ancient dates, or move the days that the Julian calendar lacks.
    spark.conf().set("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED");
    spark.conf().set("spark.sql.parquet.int96RebaseModeInWrite", "CORRECTED");
  }

  List<CubeManifest.Segment> build(Source.State source, Set<Long> ids) {
    String timestamps = "spark.sql.parquet.outputTimestampType";
    if (definition.columns.containsValue(DataTypes.TimestampType)
        && spark.conf().get(timestamps).equalsIgnoreCase("TIMESTAMP_MILLIS")) {
      throw state.cube.cannot(
          Refresh.VERB,
          timestamps
              + "=TIMESTAMP_MILLIS would cut its timestamps short. Set it to TIMESTAMP_MICROS for"
              + " the refresh");
    }
    LogicalPlan unfiltered = source.read(ids);
    LogicalPlan rows = Trees.where(definition.conditions, unfiltered);
    definition.distinctCounts().forEach(measure -> extendDictionary(measure, rows));
    Set<Long> overflowing =
        segmentsHaving(
            definition.measures.stream().map(Measure::overflowRisk).filter(Objects::nonNull), rows);
    // These would have other values tomorrow, and therefore stay stale.
    Stream<Expression> clockTests = definition.expressions().flatMap(Stability::rowsReadingClock);
    Set<Long> readingClock = segmentsHaving(clockTests.map(SegmentBuilder::any), unfiltered);
    for (long id : ids) {
      CubeManifest.Segment segment = new CubeManifest.Segment();
      segment.id = id;
      segment.build = work;
      String files =
          readingClock.contains(id) ? "" : requireNonNull(source.segments().get(id)).fingerprint();
      boolean overflows = !files.isEmpty() && overflowing.contains(id);
      segment.fingerprint = overflows ? files + CubeManifest.Segment.OVERFLOW : files;
      segments.add(segment);
    }
    for (int cuboid = 0; cuboid < definition.cuboids.size(); cuboid++) {
      write(
          cuboid == 0 || !overflowing.isEmpty() ? fromSource(rows, cuboid) : fromParent(cuboid),
          cuboid);
    }
    return segments;
  }

  private void extendDictionary(DistinctMeasure measure, LogicalPlan rows) {
    if (measure.dictionary != null) {
      SparkSession user = state.cube.spark;
      Alias key = Trees.alias(DistinctMeasure.key(measure.call), "key");
      StoredDictionary.open(user, measure.dictionary)
          .extend(Shims.frame(user, Trees.select(Collections.singletonList(key), rows)));
    }
  }

  private static Expression any(Expression test) {
    return new Max(test).toAggregateExpression();
  }

  /** The segments for which one of some aggregates is true. */
  private Set<Long> segmentsHaving(Stream<Expression> aggregates, LogicalPlan rows) {
    List<Expression> tests = aggregates.collect(toList());
    if (tests.isEmpty()) {
      return Collections.emptySet();
    }
    Expression id = state.source.segmentId();
    List<Alias> columns =
        Arrays.asList(Trees.alias(id, "id"), Trees.alias(Trees.reduce(tests, Or::new), "found"));
    return Shims.frame(spark, Shims.aggregate(Collections.singletonList(id), columns, rows))
        .collectAsList()
        .stream()
        .filter(segment -> Boolean.TRUE.equals(segment.get(1)))
        .map(segment -> segment.getLong(0))
        .collect(toSet());
  }

  private LogicalPlan fromSource(LogicalPlan rows, int cuboid) {
    List<Expression> keys = new ArrayList<>(state.source.segmentColumns());
    List<NamedExpression> outputs = new ArrayList<>();
    for (String name : definition.cuboids.get(cuboid)) {
      Expression value = requireNonNull(definition.dimensions.get(name));
      keys.add(value);
      outputs.add(Trees.alias(value, name));
    }
    for (Measure measure : definition.measures) {
      DistinctMeasure distinct =
          measure instanceof DistinctMeasure ? (DistinctMeasure) measure : null;
      List<Expression> values = measure.build(measure.call);
      if (distinct != null && distinct.local) {
        rows = LocalIds.append(spark, rows, distinct, state.source.segmentId(), work);
        Attribute id = rows.output().apply(rows.output().size() - 2);
        values = distinct.buildFrom(id, rows.output().last());
      } else if (distinct != null && distinct.dictionary != null) {
        values = distinct.buildFrom(distinct.id(DictionaryLookup.ENCODE, measure.call));
      }
      name(measure, values, outputs);
    }
    outputs.add(Trees.alias(state.source.segmentId(), Definition.SEGMENT));
    return StoredDictionary.bindLookups(spark, Trees.group(keys, outputs, rows));
  }

  private LogicalPlan fromParent(int cuboid) {
    List<String> dimensions = definition.cuboids.get(cuboid);
    IntPredicate isParent = other -> definition.cuboids.get(other).containsAll(dimensions);
    Comparator<Integer> bySize =
        Comparator.comparing(i -> DataFile.bytes(CubeManifest.files(segments, i)));
    int parent = IntStream.range(0, cuboid).filter(isParent).boxed().min(bySize).orElse(0);
    LogicalPlan stored = state.scan(state.version.locate(segments, parent), parent);
    List<Attribute> keys = columns(stored, dimensions);
    List<NamedExpression> outputs = new ArrayList<>(keys);
    for (Measure measure : definition.measures) {
      List<Attribute> cells = columns(stored, measure.columns());
      name(measure, measure.rollUp(cells, Collections.emptyList()), outputs);
    }
    keys.add(stored.output().last());
    outputs.add(stored.output().last());
    return Shims.aggregate(keys, outputs, stored);
  }

  private static List<Attribute> columns(LogicalPlan plan, List<String> names) {
    return names.stream()
        .map(name -> plan.output().apply(plan.schema().fieldIndex(name)))
        .collect(toCollection(ArrayList::new));
  }

  private static void name(
      Measure measure, List<Expression> values, List<NamedExpression> outputs) {
    IntStream.range(0, values.size())
        .forEach(i -> outputs.add(Trees.alias(values.get(i), measure.columns().get(i))));
  }

  private void write(LogicalPlan plan, int cuboid) {
    Map<String, String> options = new HashMap<>();
    // Parquet would otherwise hold a hundred bitmaps of any size before it looks at its memory.
    options.put("parquet.page.size.row.check.min", "10");
    definition.measures.stream()
        .filter(measure -> DataTypes.BinaryType.equals(definition.columns.get(measure.name)))
        .forEach(measure -> options.put("parquet.enable.dictionary#" + measure.name, "false"));
    Path folder = log.data(work + "/" + cuboid);
    DataFrameWriter<Row> writer = Shims.frame(spark, plan).write().options(options);
    writer.partitionBy(Definition.SEGMENT).parquet(folder.toString());
    Set<String> written = new HashSet<>(log.folders.list(folder).keySet());
    segments.forEach(segment -> written.remove(Definition.SEGMENT + "=" + segment.id));
    if (!written.isEmpty()) {
      throw state.cube.cannot(
          Refresh.VERB, "the source's rows have other partition values than its catalog lists");
    }
    segments.parallelStream()
        .forEach(
            segment -> segment.files.add(log.folders.describe(log.data(segment.folder(cuboid)))));
  }
}
