package io.sketchcube.interchange;

import io.sketchcube.hash.HashScheme;
import io.sketchcube.hll.Hll;
import io.sketchcube.hll.HllParts;
import java.util.Arrays;

/**
 * The plain forms that several systems share: a byte for each register, or index and rank pairs.
 */
final class RegisterLists {
  private RegisterLists() {}

  static Hll readAll(Input input, int precision, HashScheme hash) {
    int at = input.skip(1 << precision);
    return HllParts.ofRegisters(hash, Arrays.copyOfRange(input.bytes, at, input.position()));
  }

  static void readEntries(Input input, long count, int indexBytes, Hll sketch) {
    input.require(
        count * (indexBytes + 1) == input.remaining(),
        "its length does not fit its count of registers");
    for (long i = 0; i < count; i++) {
      HllParts.addRegister(sketch, (int) input.number(indexBytes), input.u8());
    }
    input.require(HllParts.usedRegisters(sketch) == count, "a register occurs twice");
  }

  static byte[] writeEntries(Output output, int indexBytes, Hll sketch) {
    for (int entry : HllParts.registerEntries(sketch)) {
      output.number(indexBytes, entry >>> HashScheme.RANK_BITS).u8(entry & HashScheme.RANK_MASK);
    }
    return output.toBytes();
  }
}
