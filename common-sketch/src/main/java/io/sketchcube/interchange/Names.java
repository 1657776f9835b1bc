package io.sketchcube.interchange;

import io.sketchcube.SketchException;
import java.util.Arrays;
import java.util.Locale;

/** Finds a format by the name that SQL gives it. */
final class Names {
  private Names() {}

  static String of(Enum<?> format) {
    return format.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  static <E extends Enum<E>> E find(E[] formats, String kind, String name) {
    String wanted = name.toLowerCase(Locale.ROOT);
    for (E format : formats) {
      if (format.toString().equals(wanted)) {
        return format;
      }
    }
    throw SketchException.of(
        "there is no %s format %s. Use one of %s",
        kind, SketchException.quote(name), Arrays.toString(formats));
  }
}
