package io.sketchcube.interchange;

import static io.sketchcube.hash.HashScheme.RANK_BITS;
import static io.sketchcube.hash.HashScheme.RANK_MASK;

import io.sketchcube.hash.HashScheme;
import io.sketchcube.hll.Hll;
import io.sketchcube.hll.HllParts;
import java.util.Arrays;

/** Redis' HyperLogLog: a 16-byte header, then packed registers or run codes. */
final class RedisHll {
  static final int PRECISION = 14;
  static final int REGISTERS = 1 << PRECISION;

  /** "HYLL". */
  private static final int MAGIC = 0x4C4C5948;

  private static final int DENSE = 0;
  private static final int SPARSE = 1;
  private static final int HEADER_BYTES = 16;

  /** The default of {@code hll-sparse-max-bytes}. */
  private static final int MAX_SPARSE_BYTES = 3000;

  private static final int MAX_SPARSE_RANK = 32;

  private RedisHll() {}

  static Hll read(Input input) {
    input.require(input.number(4) == MAGIC, "it does not start with HYLL");
    long encoding = input.number(4);
    input.skip(8); // The cached count.
    if (encoding == DENSE) {
      return HllParts.ofRegisters(HashScheme.REDIS, SixBits.unpack(input, REGISTERS));
    }
    input.require(encoding == SPARSE, "its encoding is unknown");
    Hll sketch = new Hll(PRECISION);
    for (int index = 0; index < REGISTERS; ) {
      int code = input.u8();
      int run =
          1 + (code >= 0x80 ? code & 3 : code >= 0x40 ? (code & 0x3F) << 8 | input.u8() : code);
      input.require(run <= REGISTERS - index, "its runs pass the last register");
      for (int i = 0; code >= 0x80 && i < run; i++) {
        HllParts.addRegister(sketch, index + i, (code >>> 2 & 31) + 1);
      }
      index += run;
    }
    return sketch;
  }

  static byte[] write(Hll sketch) {
    if (HllParts.hasTokens(sketch) || HllParts.usedRegisters(sketch) < MAX_SPARSE_BYTES) {
      int[] entries = HllParts.registerEntries(sketch);
      int highest = 0;
      for (int entry : entries) {
        highest = Math.max(highest, entry & RANK_MASK);
      }
      if (highest <= MAX_SPARSE_RANK) {
        Output sparse = sparse(entries);
        if (sparse.size() <= MAX_SPARSE_BYTES) {
          return sparse.toBytes();
        }
      }
    }
    byte[] bytes = Arrays.copyOf(header(DENSE).toBytes(), HEADER_BYTES + REGISTERS / 4 * 3);
    SixBits.pack(HllParts.registers(sketch), bytes, HEADER_BYTES);
    return bytes;
  }

  /** The top bit marks the cached count as stale; without it PFCOUNT would answer 0. */
  private static Output header(int encoding) {
    return new Output().number(4, MAGIC).number(4, encoding).number(8, Long.MIN_VALUE);
  }

  private static Output sparse(int[] entries) {
    Output output = header(SPARSE);
    int next = 0;
    for (int i = 0, run; i < entries.length; i += run) {
      run = 1;
      while (run < 4
          && i + run < entries.length
          && entries[i + run] == entries[i] + (run << RANK_BITS)) {
        run++;
      }
      zeros(output, (entries[i] >>> RANK_BITS) - next);
      output.u8(0x80 | ((entries[i] & RANK_MASK) - 1) << 2 | (run - 1));
      next = (entries[i] >>> RANK_BITS) + run;
    }
    zeros(output, REGISTERS - next);
    return output;
  }

  private static void zeros(Output output, int count) {
    if (count > 64) {
      output.u8(0x40 | (count - 1) >>> 8).u8(count - 1);
    } else if (count > 0) {
      output.u8(count - 1);
    }
  }
}
