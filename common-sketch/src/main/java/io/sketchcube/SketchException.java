package io.sketchcube;

import java.util.Locale;

/** Bad input: the message gives the value, what is wrong with it, and the remedy. */
public final class SketchException extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  private final boolean namesFunction;

  /** Creates the exception from a message that a user can act on. */
  public SketchException(String message) {
    this(message, false);
  }

  private SketchException(String message, boolean namesFunction) {
    super(message);
    this.namesFunction = namesFunction;
  }

  /** The same from a template, with {@code %s} in place of each value. */
  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
  public static SketchException of(String template, Object... values) {
    return new SketchException(String.format(Locale.ROOT, template, values));
  }

  /** Returns this error as raised by a SQL function, unless it names one already. */
  public SketchException in(String function) {
    if (namesFunction) {
      return this;
    }
    SketchException named = new SketchException(function + ": " + getMessage(), true);
    named.setStackTrace(getStackTrace());
    return named;
  }

  /** Quotes a user's text for a message, shortened if it is long. */
  public static String quote(String text) {
    return "'" + (text.length() > 100 ? text.substring(0, 100) + "..." : text) + "'";
  }
}
