package io.sketchcube.spark.cube.state;

import static java.util.stream.Collectors.toMap;

import io.sketchcube.spark.cube.definition.Definition;
import io.sketchcube.spark.cube.shape.Outcome;
import io.sketchcube.spark.cube.shape.Reason;
import io.sketchcube.spark.cube.source.Source;
import io.sketchcube.spark.dictionary.lookup.Snapshot;
import io.sketchcube.spark.dictionary.numbering.StoredDictionary;
import io.sketchcube.spark.store.catalog.Name;
import io.sketchcube.spark.store.catalog.StoredRelation;
import io.sketchcube.spark.store.log.ManifestLog;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** One version of a cube, held against its source and the session as they are now. */
public final class CubeState {
  public final StoredCube cube;
  public final CubeVersion version;
  public final CubeManifest manifest;
  public final Definition definition;
  public final Source source;

  private CubeState(StoredCube cube, CubeVersion version, Definition definition, Source source) {
    this.cube = cube;
    this.version = version;
    this.manifest = version.manifest;
    this.definition = definition;
    this.source = source;
  }

  /** For a query, {@code relation} is its own scan of the source. */
  public static Outcome<CubeState> of(
      StoredCube cube, CubeVersion version, @Nullable LogicalPlan relation) {
    BiFunction<Definition, Source, CubeState> hold =
        (definition, source) -> new CubeState(cube, version, definition, source);
    return cube.read(version.manifest, relation, hold).then(CubeState::checked);
  }

  /** A version held against the source's files as they are now, whatever the session had listed. */
  public static CubeState current(
      StoredCube cube, ManifestLog.Version<CubeManifest> version, String verb) {
    Name source = Name.stored(version.manifest.source);
    cube.spark.sessionState().catalog().refreshTable(source.identifier());
    CubeState state = cube.require(verb, of(cube, new CubeVersion(cube.log, version), null));
    cube.requireRead(verb, state.source, state.definition.relation, state.definition.expressions());
    return state;
  }

  private Outcome<CubeState> checked() {
    if (!source.identity().toString().equals(manifest.source)) {
      return Reason.STALE.because(
          "its query now reads %s instead of %s", source.identity(), manifest.source);
    }
    return CubeManifest.columnsOf(definition).equals(manifest.columns)
            && definition.cuboids.equals(manifest.cuboids)
        ? Outcome.of(this)
        : Reason.STALE.because(
            "the types of its columns have changed with its source. Drop it and create it again");
  }

  /** The latest version of each of its dictionaries. */
  public Map<Name, Snapshot> dictionaries() {
    return definition
        .dictionaries()
        .collect(toMap(name -> name, name -> StoredDictionary.open(cube.spark, name).snapshot()));
  }

  public Map<String, String> assumptions(Map<Name, Snapshot> dictionaries) {
    return Assumptions.of(cube.spark.sessionState().conf(), definition, source, dictionaries);
  }

  /** Declines if more than the source's files has changed, so that no segment holds any longer. */
  public Outcome<CubeState> valid() {
    if (manifest.meaning.isEmpty()) {
      return Reason.STALE.because("it has never been refreshed");
    }
    Map<Name, Snapshot> dictionaries = dictionaries();
    Map<String, String> now = assumptions(dictionaries);
    Set<String> changed = new TreeSet<>(now.keySet());
    changed.addAll(manifest.meaning.keySet());
    changed.removeIf(aspect -> Objects.equals(now.get(aspect), manifest.meaning.get(aspect)));
    for (Map.Entry<Name, Snapshot> each : dictionaries.entrySet()) {
      if (each.getValue().size()
          < manifest.dictionarySizes.getOrDefault(each.getKey().toString(), 0L)) {
        changed.add("the dictionary " + each.getKey());
      }
    }
    return changed.isEmpty()
        ? Outcome.of(this)
        : Reason.STALE.because(
            "this differs from the last refresh: %s", String.join(", ", changed));
  }

  /** By segment, a cuboid's files, for those of some segments that still have them all. */
  public Map<Long, List<FileStatus>> intact(List<CubeManifest.Segment> segments, int cuboid) {
    Map<Long, List<FileStatus>> files = version.files(segments, cuboid);
    files.keySet().removeAll(cube.log.folders.changed(files));
    return files;
  }

  /** The segments that need no refresh. */
  public List<CubeManifest.Segment> fresh(Source.State now) {
    List<CubeManifest.Segment> fresh =
        valid().isDeclined() ? new ArrayList<>() : version.matching(now);
    for (int cuboid = 0; cuboid < manifest.cuboids.size(); cuboid++) {
      Set<Long> whole = intact(fresh, cuboid).keySet();
      fresh.removeIf(segment -> !whole.contains(segment.id));
    }
    return fresh;
  }

  /** Reads files of a cuboid, with their segment's id as a last column. */
  public LogicalPlan scan(Map<Long, List<FileStatus>> files, int cuboid) {
    Name table = manifest.table(cube.name, cuboid);
    StructType schema = manifest.schema(cuboid);
    return StoredRelation.scan(cube.spark, table, cube.log.root, schema, Definition.SEGMENT, files);
  }
}
