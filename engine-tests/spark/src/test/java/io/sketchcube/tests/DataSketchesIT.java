package io.sketchcube.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sketchcube.SketchException;
import io.sketchcube.hash.HashScheme;
import io.sketchcube.hll.Hll;
import io.sketchcube.hll.HllParts;
import io.sketchcube.interchange.HllExchange;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.apache.datasketches.hll.HllSketch;
import org.apache.datasketches.hll.TgtHllType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every width, mode and form that Spark's own DataSketches can write. */
class DataSketchesIT {
  @ParameterizedTest
  @CsvSource({
    "8, 0",
    "5, 6",
    "12, 7",
    "12, 100",
    "8, 30",
    "12, 500",
    "14, 400000",
    "18, 900000",
    "21, 50",
    "19, 400000"
  })
  void allGiveTheSketchThatWeBuild(int lgK, int count) {
    Hll expected = new Hll(Math.max(8, Math.min(18, lgK)), HashScheme.DATASKETCHES);
    LongStream.range(0, count).forEach(expected::add);
    for (TgtHllType width : TgtHllType.values()) {
      HllSketch theirs = new HllSketch(lgK, width);
      LongStream.range(0, count).forEach(theirs::update);
      for (byte[] bytes :
          Arrays.asList(theirs.toCompactByteArray(), theirs.toUpdatableByteArray())) {
        Hll imported = HllExchange.DATASKETCHES.read(bytes);
        assertThat(HllParts.registerEntries(imported))
            .as("%s", width)
            .isEqualTo(HllParts.registerEntries(expected));
        assertThatThrownBy(
                () -> HllExchange.DATASKETCHES.read(Arrays.copyOf(bytes, bytes.length - 4)))
            .isInstanceOf(SketchException.class);
      }
    }
    assertThat(HllSketch.heapify(HllExchange.DATASKETCHES.write(expected)).getEstimate())
        .isBetween(0.9 * count, 1.1 * count);
  }
}
