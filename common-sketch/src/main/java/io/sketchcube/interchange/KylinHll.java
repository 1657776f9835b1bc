package io.sketchcube.interchange;

import io.sketchcube.format.Slice;
import io.sketchcube.hash.HashScheme;
import io.sketchcube.hll.Hll;
import io.sketchcube.hll.HllParts;

/** Kylin's HLL: 0 and a list of registers, or 1 and all of them. */
final class KylinHll {
  /** Hadoop's variable-length int starts with this byte less the number of bytes that follow. */
  private static final int VINT_BASE = 0x90;

  private KylinHll() {}

  static Hll read(Input input, int precision) {
    Hll sketch = new Hll(precision, HashScheme.KYLIN);
    if (input.remaining() == 0) {
      return sketch; // Kylin's Spark functions write this for no rows.
    }
    int form = input.u8();
    if (form == 1) {
      input.require(
          input.remaining() == 1 << precision,
          "it does not have the registers of precision " + precision);
      return RegisterLists.readAll(input, precision, HashScheme.KYLIN);
    }
    input.require(form == 0, "its first byte is neither 0 nor 1");
    int first = input.u8();
    input.require(
        first < 0x80 || (first >= VINT_BASE - 3 && first < VINT_BASE), "its count is malformed");
    RegisterLists.readEntries(
        input,
        first < 0x80 ? first : input.bigEndian(VINT_BASE - first),
        indexBytes(precision),
        sketch);
    return sketch;
  }

  static byte[] write(Hll sketch) {
    int used = HllParts.usedRegisters(sketch);
    int indexBytes = indexBytes(sketch.precision());
    if (5 + (indexBytes + 1) * used >= 1 << sketch.precision()) {
      return new Output().u8(1).followedBy(Slice.of(HllParts.registers(sketch)));
    }
    Output output = new Output().u8(0);
    if (used < 0x80) {
      output.u8(used);
    } else {
      int width = (39 - Integer.numberOfLeadingZeros(used)) / 8;
      output.u8(VINT_BASE - width).number(width, Long.reverseBytes(used) >>> (64 - 8 * width));
    }
    return RegisterLists.writeEntries(output, indexBytes, sketch);
  }

  private static int indexBytes(int precision) {
    return (precision + 7) / 8;
  }
}
