package io.sketchcube.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

/**
 * A call that the surveys time on a table of cells, and its floor, which reads as much with no
 * sketch function. Both are SQL for either engine.
 */
record Call(String sql, String floor) {
  static List<Call> all() {
    return resource("calls.txt")
        .lines()
        .map(line -> line.split(" \\| ", -1))
        .map(sides -> new Call(sides[0], sides[1]))
        .toList();
  }

  /** The sketches of each even day, bm and sk, beside those of the next, bm2 and sk2. */
  static String cells(String key, String id) {
    return resource("cells.sql").replace("${key}", key).replace("${id}", id);
  }

  static String resource(String name) {
    try (InputStream file = Call.class.getResourceAsStream("/survey/" + name)) {
      return new String(requireNonNull(file).readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  boolean isAggregate() {
    return floor.startsWith("max(");
  }

  /** An HLL is the same whatever the ids. */
  boolean dependsOnIds() {
    return !floor.matches(".*\\((sk|redis)\\).*");
  }
}
