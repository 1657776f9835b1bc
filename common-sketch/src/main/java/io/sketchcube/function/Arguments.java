package io.sketchcube.function;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sketchcube.format.Slice;
import io.sketchcube.hash.ValueHasher;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of one call, or the elements of an array, read straight from an engine's own
 * representation. Their types were checked when the query was compiled.
 */
public interface Arguments {
  int count();

  boolean isNull(int index);

  /** Whether an argument is the same in every call, so that work on it can be kept. */
  default boolean isConstant(int index) {
    return false;
  }

  /** If not null, a key that equals that of another call only if both bring the same value. */
  default @Nullable Object tag(int index) {
    return null;
  }

  /** Whether an argument is a string. */
  boolean isText(int index);

  /** A BINARY value, or a string's UTF-8. It is valid until the same argument is read again. */
  Slice bytes(int index);

  /** An integer, a DATE's epoch day, or a string or decimal converted by {@link Ids}. */
  long integer(int index);

  /** Any number. */
  double number(int index);

  /** Describes a value of any hashable type to the hasher. */
  void hash(int index, ValueHasher hasher);

  /** The elements of an array. */
  Arguments elements(int index);

  default String text(int index) {
    Slice utf8 = bytes(index);
    return new String(utf8.array(), utf8.offset(), utf8.length(), UTF_8);
  }
}
