package io.sketchcube.format;

import io.sketchcube.SketchException;
import org.jspecify.annotations.Nullable;

/** The kinds of sketch, and the four bytes that start every value: magic, version, kind, form. */
public enum SketchKind {
  HLL('H', "an HLL", "hll"),
  BITMAP('B', "a bitmap", "rb");

  public static final int HEADER_BYTES = 4;

  /** The encoding of a sketch with no values, which is its header alone. */
  public static final int EMPTY = 1;

  static final byte MAGIC = (byte) 0xF7;
  private static final byte VERSION = 1;

  private final byte tag;
  private final String noun;
  private final String prefix;

  SketchKind(char tag, String noun, String prefix) {
    this.tag = (byte) tag;
    this.noun = noun;
    this.prefix = prefix;
  }

  /** Returns the kind that a header declares, or null if it is no header of this version. */
  public static @Nullable SketchKind of(byte[] bytes, int offset, int length) {
    if (HLL.starts(bytes, offset, length)) {
      return HLL;
    }
    return BITMAP.starts(bytes, offset, length) ? BITMAP : null;
  }

  /** Returns the kind that a header declares, and refuses anything else. */
  public static SketchKind require(byte[] bytes, int offset, int length) {
    SketchKind kind = of(bytes, offset, length);
    if (kind == null) {
      throw refusal("an HLL or a bitmap", bytes, offset, length);
    }
    return kind;
  }

  /** Checks that the bytes start with this kind's header, and returns their encoding. */
  public int encoding(byte[] bytes, int offset, int length) {
    if (offset < 0 || length < 0 || length > bytes.length - offset) {
      throw new IndexOutOfBoundsException(length + " bytes at " + offset + " of " + bytes.length);
    }
    if (!starts(bytes, offset, length)) {
      throw refusal(noun, bytes, offset, length);
    }
    return bytes[offset + 3];
  }

  /** Allocates a value of this kind with its header filled in. */
  public byte[] allocate(int encoding, int length) {
    byte[] bytes = new byte[length];
    bytes[0] = MAGIC;
    bytes[1] = VERSION;
    bytes[2] = tag;
    bytes[3] = (byte) encoding;
    return bytes;
  }

  /** The error for a value that has this kind's header and a malformed body. */
  public SketchException damaged(String fault) {
    return SketchException.of(
        "expected %s, but this one is damaged: %s. Keep sketches whole in BINARY columns, and"
            + " rebuild this one from its source; sketch_is_valid finds such rows",
        noun, fault);
  }

  /** Refuses a value whose length is not the one that its content implies. */
  public void requireLength(long expected, int found) {
    if (expected != found) {
      throw wrongLength(expected, found);
    }
  }

  /** Refuses a value that ends before a field that it must have. */
  public void requireAtLeast(long expected, int found) {
    if (expected > found) {
      throw damaged("it is cut short at " + found + " bytes");
    }
  }

  private SketchException wrongLength(long expected, int found) {
    String fault = expected > found ? "it is cut short" : "it has bytes past its end";
    return damaged(fault + " (" + found + " bytes instead of " + expected + ")");
  }

  private boolean starts(byte[] bytes, int offset, int length) {
    return length >= HEADER_BYTES
        && bytes[offset] == MAGIC
        && bytes[offset + 1] == VERSION
        && bytes[offset + 2] == tag;
  }

  private static SketchException refusal(String expected, byte[] bytes, int offset, int length) {
    SketchKind other = of(bytes, offset, length);
    String found;
    if (other != null) {
      found = other.noun + ". Use the " + other.prefix + "_ functions on it";
    } else if (length > 0 && length < HEADER_BYTES && bytes[offset] == MAGIC) {
      found = "a sketch cut short at " + length + " bytes. Rebuild it from its source";
    } else if (length > 0 && bytes[offset] == MAGIC && (bytes[offset + 1] & 0xFF) > VERSION) {
      found = "a sketch of format version " + (bytes[offset + 1] & 0xFF);
      found += ", and this jar reads version " + VERSION + ". Upgrade Sketchcube";
    } else {
      found = ForeignBytes.describe(bytes, offset, length);
    }
    return new SketchException("expected " + expected + ", but this is " + found);
  }
}
