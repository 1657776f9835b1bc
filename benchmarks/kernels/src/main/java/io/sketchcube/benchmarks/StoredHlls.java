package io.sketchcube.benchmarks;

import com.dynatrace.hash4j.distinctcount.HyperLogLog;
import com.dynatrace.hash4j.hashing.Hashing;
import io.sketchcube.hll.Hll;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;
import org.apache.datasketches.hll.HllSketch;
import org.apache.datasketches.hll.HllUnion;
import org.apache.datasketches.hll.TgtHllType;

/** The same sets of values in each library's stored form, and each library's way to union them. */
final class StoredHlls {
  final byte[][] ours;
  final byte[][] dataSketches4;
  final byte[][] dataSketches8;
  final byte[][] hash4j;

  StoredHlls(int sketches, int leastValues, int mostValues) {
    ours = new byte[sketches][];
    dataSketches4 = new byte[sketches][];
    dataSketches8 = new byte[sketches][];
    hash4j = new byte[sketches][];
    SplittableRandom random = new SplittableRandom(1);
    for (int i = 0; i < sketches; i++) {
      Hll sketch = new Hll(Kernel.PRECISION);
      HllSketch narrow = new HllSketch(Kernel.PRECISION, TgtHllType.HLL_4);
      HyperLogLog packed = HyperLogLog.create(Kernel.PRECISION);
      for (long value : random.longs(random.nextInt(leastValues, mostValues + 1)).toArray()) {
        sketch.add(value);
        narrow.update(value);
        packed.add(Hashing.komihash5_0().hashLongToLong(value));
      }
      ours[i] = sketch.toBytes();
      dataSketches4[i] = narrow.toCompactByteArray();
      dataSketches8[i] = narrow.copyAs(TgtHllType.HLL_8).toCompactByteArray();
      hash4j[i] = packed.getState();
    }
    // Otherwise only a contender that allocates would get its sketches moved side by side.
    System.gc();
  }

  Hll mergeInto(Hll union) {
    for (byte[] bytes : ours) {
      union.merge(bytes);
    }
    return union;
  }

  HyperLogLog mergeInto(HyperLogLog union) {
    for (byte[] bytes : hash4j) {
      union.add(HyperLogLog.wrap(bytes));
    }
    return union;
  }

  static HllUnion mergeInto(HllUnion union, byte[][] sketches) {
    for (byte[] bytes : sketches) {
      union.update(HllSketch.wrap(MemorySegment.ofArray(bytes)));
    }
    return union;
  }
}
