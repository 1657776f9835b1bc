package io.sketchcube.interchange;

import io.sketchcube.format.LittleEndian;
import io.sketchcube.format.Slice;
import java.util.Arrays;

/** Writes the head of another system's value, to which a large body is joined with one copy. */
final class Output {
  // A ByteArrayOutputStream would take a lock for each byte.
  private byte[] head = new byte[64];
  private int size;

  Output u8(int value) {
    reserve(1);
    head[size++] = (byte) value;
    return this;
  }

  /** A little-endian number. */
  Output number(int width, long value) {
    reserve(width);
    size = LittleEndian.put(head, size, width, value);
    return this;
  }

  Output varint(long value) {
    for (; value >= 0x80; value >>>= 7) {
      u8((int) value | 0x80);
    }
    return u8((int) value);
  }

  Output bytes(byte[] bytes) {
    reserve(bytes.length);
    System.arraycopy(bytes, 0, head, size, bytes.length);
    size += bytes.length;
    return this;
  }

  private void reserve(int more) {
    if (more > head.length - size) {
      head = Arrays.copyOf(head, Math.max(size + more, 2 * size));
    }
  }

  int size() {
    return size;
  }

  byte[] toBytes() {
    return Arrays.copyOf(head, size);
  }

  byte[] followedBy(Slice body) {
    byte[] bytes = Arrays.copyOf(head, size + body.length());
    System.arraycopy(body.array(), body.offset(), bytes, size, body.length());
    return bytes;
  }
}
