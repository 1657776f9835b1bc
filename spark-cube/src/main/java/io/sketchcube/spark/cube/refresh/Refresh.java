package io.sketchcube.spark.cube.refresh;

import io.sketchcube.spark.cube.source.Source;
import io.sketchcube.spark.cube.state.CubeManifest;
import io.sketchcube.spark.cube.state.CubeState;
import io.sketchcube.spark.cube.state.StoredCube;
import io.sketchcube.spark.store.catalog.Rights;
import io.sketchcube.spark.store.catalog.Tables;
import io.sketchcube.spark.store.log.ManifestLog;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Pins the source, builds the segments that are not fresh, and commits them as the next version.
 */
public final class Refresh {
  static final String VERB = "refresh";

  public int added;
  public int rebuilt;
  public int dropped;
  public int unchanged;

  private final StoredCube cube;
  private final boolean full;

  private Refresh(StoredCube cube, boolean full) {
    this.cube = cube;
    this.full = full;
  }

  public static Refresh run(StoredCube cube, boolean full, Clock clock) {
    cube.requireVisible();
    new Rights(cube.spark).requireAlter(cube.name);
    Refresh refresh = new Refresh(cube, full);
    ManifestLog.Version<CubeManifest> version = cube.log.update(refresh::prepare);
    if (refresh.added + refresh.rebuilt + refresh.dropped > 0) {
      cube.renewCachedQueries();
    }
    cube.log.sweep(cube.log.publish(version, cube::publish).number, clock, Refresh::folders);
    return refresh;
  }

  private static Stream<String> folders(CubeManifest manifest) {
    return manifest.segments.stream()
        .flatMap(segment -> IntStream.range(0, manifest.cuboids.size()).mapToObj(segment::folder));
  }

  private boolean prepare(ManifestLog.Version<CubeManifest> base, String work) {
    CubeManifest manifest = base.manifest;
    cube.createDictionaries(manifest);
    CubeState state = CubeState.current(cube, base, VERB);
    Map<String, String> assumptions = state.assumptions(state.dictionaries());
    Source.State source = pin(state);
    Set<Long> stale = new TreeSet<>(source.segments().keySet());
    List<CubeManifest.Segment> segments = full ? new ArrayList<>() : state.fresh(source);
    int known =
        (int) manifest.segments.stream().filter(segment -> stale.contains(segment.id)).count();
    unchanged = segments.size();
    rebuilt = known - segments.size();
    added = stale.size() - known;
    dropped = manifest.segments.size() - known;
    segments.forEach(segment -> stale.remove(segment.id));
    if (stale.isEmpty() && dropped == 0 && !state.valid().isDeclined()) {
      return false;
    }
    if (!stale.isEmpty()) {
      // Rows that this session has cached may be older than the files just listed.
      new Tables(cube.spark).refresh(state.source.identity());
      List<CubeManifest.Segment> built = new SegmentBuilder(state, work).build(source, stale);
      // A segment that changed during the build may have been read either way, and stays stale.
      Source.State after = pin(CubeState.current(cube, base, VERB));
      built.stream()
          .filter(each -> !each.builtFrom(after.segments().get(each.id)))
          .forEach(each -> each.fingerprint = "");
      segments.addAll(built);
    }
    manifest.segments = segments;
    manifest.meaning = assumptions;
    manifest.dictionarySizes.clear();
    state
        .dictionaries()
        .forEach((name, keys) -> manifest.dictionarySizes.put(name.toString(), keys.size()));
    return true;
  }

  private Source.State pin(CubeState state) {
    return cube.require(VERB, state.source.pin(Collections.emptyList()));
  }
}
