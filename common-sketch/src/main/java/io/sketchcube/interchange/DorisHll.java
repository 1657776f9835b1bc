package io.sketchcube.interchange;

import static io.sketchcube.interchange.RedisHll.PRECISION;
import static io.sketchcube.interchange.RedisHll.REGISTERS;

import io.sketchcube.format.Slice;
import io.sketchcube.hash.HashScheme;
import io.sketchcube.hll.Hll;
import io.sketchcube.hll.HllParts;

/** The HLL of Doris and StarRocks: a type byte, then hashes, register entries or all registers. */
final class DorisHll {
  private static final int EMPTY = 0;
  private static final int EXPLICIT = 1;
  private static final int SPARSE = 2;
  private static final int FULL = 3;
  private static final int MAX_SPARSE = 4096;

  private DorisHll() {}

  static Hll read(Input input) {
    int type = input.u8();
    if (type == FULL) {
      return RegisterLists.readAll(input, PRECISION, HashScheme.REDIS);
    }
    Hll sketch = new Hll(PRECISION);
    if (type == EXPLICIT) {
      for (int left = input.u8(); left > 0; left--) {
        HllParts.addToken(sketch, HashScheme.redisToken(input.number(8)));
      }
    } else if (type == SPARSE) {
      RegisterLists.readEntries(input, input.number(4), 2, sketch);
    } else {
      input.require(type == EMPTY, "its type byte is unknown");
    }
    return sketch;
  }

  /** Never the explicit form, which needs whole hashes where tokens keep only part. */
  static byte[] write(Hll sketch) {
    int used = HllParts.usedRegisters(sketch);
    if (used > MAX_SPARSE) {
      return new Output()
          .u8(FULL)
          .followedBy(new Slice().set(HllParts.registers(sketch), 0, REGISTERS));
    }
    return used == 0
        ? new byte[] {EMPTY}
        : RegisterLists.writeEntries(new Output().u8(SPARSE).number(4, used), 2, sketch);
  }
}
