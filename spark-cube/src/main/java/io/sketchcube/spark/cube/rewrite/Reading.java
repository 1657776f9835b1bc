package io.sketchcube.spark.cube.rewrite;

import static java.util.stream.Collectors.toList;

import io.sketchcube.spark.cube.match.Match;
import io.sketchcube.spark.cube.shape.Outcome;
import io.sketchcube.spark.cube.shape.QueryShape;
import io.sketchcube.spark.cube.shape.Reason;
import io.sketchcube.spark.cube.shape.Stability;
import io.sketchcube.spark.cube.source.Source;
import io.sketchcube.spark.cube.state.CubeManifest;
import io.sketchcube.spark.cube.state.CubeState;
import io.sketchcube.spark.store.catalog.Rights;
import io.sketchcube.spark.store.log.DataFile;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** What a query reads: one cuboid's files of the fresh segments, and the source for the rest. */
final class Reading {
  final CubeState cube;
  final Match match;
  final Map<Long, List<FileStatus>> fresh;
  final Set<Long> stale;
  final Source.State source;

  private Reading(
      CubeState cube, Match match, Map<Long, List<FileStatus>> fresh, Source.State source) {
    this.cube = cube;
    this.match = match;
    this.fresh = fresh;
    this.source = source;
    stale = new TreeSet<>(source.segments().keySet());
    stale.removeAll(fresh.keySet());
  }

  /**
   * Asks storage which segments are fresh, and takes the match whose cuboid has the fewest rows.
   */
  static Outcome<Reading> of(CubeState cube, List<Match> matches) {
    QueryShape shape = matches.get(0).shape;
    Runnable read =
        () -> cube.cube.requireRead("read", cube.source, shape.relation, shape.expressions());
    if (!new Rights(cube.cube.spark).allows(read)) {
      return Reason.HIDDEN.because(
          "a missing right, a row filter or a mask hides part of the source from you");
    }
    List<Expression> picks =
        matches.get(0).segmentConditions().map(Stability::evaluable).collect(toList());
    return cube.valid()
        .then(valid -> cube.source.pin(picks))
        .then(now -> choose(cube, matches, now));
  }

  private static Outcome<Reading> choose(CubeState cube, List<Match> matches, Source.State source) {
    Function<Match, Outcome<Match>> usable =
        source.segments().size() > 1 ? Match::acrossSegments : Outcome::of;
    List<CubeManifest.Segment> matching = cube.version.matching(source);
    Outcome<Match> best = usable.apply(matches.get(0));
    long least = Long.MAX_VALUE;
    for (Match match : matches) {
      long rows = DataFile.rows(CubeManifest.files(matching, match.cuboid.number));
      if (rows <= least && !usable.apply(match).isDeclined()) {
        least = rows;
        best = Outcome.of(match);
      }
    }
    if (!best.isDeclined() && best.get().readsOverflowingSum()) {
      matching.removeIf(CubeManifest.Segment::overflows);
    }
    return best.map(
            match -> new Reading(cube, match, cube.intact(matching, match.cuboid.number), source))
        .then(Reading::unlessAllStale);
  }

  private Outcome<Reading> unlessAllStale() {
    return fresh.isEmpty()
        ? Reason.STALE.because(
            "none of the %s segments that the query reads is fresh", stale.size())
        : Outcome.of(this);
  }

  /** Stale segments cost more than any stored bytes. */
  boolean isLessThan(Reading other) {
    return stale.size() == other.stale.size()
        ? bytes() < other.bytes()
        : stale.size() < other.stale.size();
  }

  private long bytes() {
    return fresh.values().stream().flatMap(List::stream).mapToLong(FileStatus::getLen).sum();
  }
}
