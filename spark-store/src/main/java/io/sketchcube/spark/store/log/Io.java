package io.sketchcube.spark.store.log;

import java.io.IOException;
import java.io.UncheckedIOException;

/** A step on a file system. */
interface Io<T> {
  T run() throws IOException;

  static <T> T unchecked(Io<T> step) {
    try {
      return step.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }
}
