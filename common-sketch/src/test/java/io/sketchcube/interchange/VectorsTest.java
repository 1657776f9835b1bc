package io.sketchcube.interchange;

import static org.assertj.core.api.Assertions.assertThat;

import io.sketchcube.Vectors;
import io.sketchcube.bitmap.Bitmap;
import io.sketchcube.hash.HashScheme;
import io.sketchcube.hll.Hll;
import io.sketchcube.hll.HllParts;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Base64;
import java.util.HexFormat;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The vendors' and the Roaring format's own test data, and strings from a real Redis. */
@Tag("external")
class VectorsTest {
  private static final HexFormat HEX = HexFormat.of();

  @ParameterizedTest
  @CsvSource({
    "roaring-format-spec/bitmapwithoutruns.bin, ROARING32, 200100, 120004750000",
    "roaring-format-spec/bitmapwithruns.bin, ROARING32, 200100, 120004750000",
    "roaring-format-spec/bitmap64.bin, ROARING64, 1032769, 4576943345919712",
    "roaring-format-spec/portable_bitmap64.bin, ROARING64, 188424, 404677942915082",
    "roaring-java/64mapempty.bin, ROARING64, 0, 0",
    "roaring-java/64map32bitvals.bin, ROARING64, 10, 45",
    "roaring-java/64mapspreadvals.bin, ROARING64, 100, 1932735283650",
    "roaring-java/64maphighvals.bin, ROARING64, 121, -2598455214806"
  })
  void roaring(String name, BitmapExchange format, int count, long sum) throws IOException {
    byte[] bytes = Files.readAllBytes(Vectors.file(name));
    Bitmap ids = format.read(bytes);
    assertThat(ids.count()).isEqualTo(count);
    assertThat(LongStream.of(ids.toArray()).sum()).isEqualTo(sum);
    if (name.contains("withruns") || name.contains("bitmap64")) {
      assertThat(format.write(ids)).isEqualTo(bytes);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"DORIS", "STARROCKS"})
  void bitmaps(BitmapExchange format) throws IOException {
    for (String[] row : Vectors.rows(format + "/bitmap.tsv")) {
      byte[] bytes = Base64.getDecoder().decode(row[0]);
      long[] ids =
          Stream.of(row[2].split(","))
              .filter(id -> !id.isEmpty())
              .mapToLong(Long::parseUnsignedLong)
              .sorted()
              .toArray();
      assertThat(format.read(bytes).toArray()).as(row[0]).isEqualTo(ids);
      byte[] written = format.write(Bitmap.of(ids));
      // Ours is shorter where the vendor's leaves a run of ids as an array.
      if (bytes[0] <= 4 && written.length >= bytes.length) {
        assertThat(written).as(row[0]).isEqualTo(bytes);
      }
    }
  }

  @Test
  void dorisHlls() throws IOException {
    for (String[] row : Vectors.rows("doris/hll.tsv")) {
      Hll built = new Hll();
      Pattern.compile("\"([^\"]*)\"")
          .matcher(row[1])
          .results()
          .forEach(value -> built.add(value.group(1)));
      Hll imported = HllExchange.DORIS.read(Base64.getDecoder().decode(row[0]));
      assertThat(imported.toBytes()).isEqualTo(built.toBytes());
      assertThat(imported.estimate()).isEqualTo(Long.parseLong(row[2]));
    }
  }

  @Test
  void redisStrings() throws IOException {
    for (String[] row : Vectors.rows("redis-generated/single_values.tsv")) {
      Hll built = new Hll();
      built.add(HEX.parseHex(row[0]));
      assertThat(HEX.formatHex(HllExchange.REDIS.write(built))).isEqualTo(row[1]);
    }
    for (String[] row : Vectors.rows("redis-generated/ranges.tsv")) {
      Hll built = new Hll();
      LongStream.rangeClosed(1, Long.parseLong(row[1])).forEach(built::add);
      Hll imported =
          HllExchange.REDIS.read(Files.readAllBytes(Vectors.file("redis-generated/" + row[0])));
      assertThat(HllParts.registerEntries(imported)).isEqualTo(HllParts.registerEntries(built));
      assertThat(imported.estimate()).isEqualTo(Long.parseLong(row[4]));
    }
  }

  @Test
  void dataSketches() throws IOException {
    for (String[] row : Vectors.rows("datasketches-generated/small.tsv")) {
      HllExchange format =
          row[0].startsWith("utf16") ? HllExchange.DATASKETCHES_HIVE : HllExchange.DATASKETCHES;
      Hll built = new Hll(12, HashScheme.named(format.toString()));
      if (row[0].equals("long 1")) {
        built.add(1);
      } else {
        built.add(row[0].endsWith("abc") ? "abc" : "");
      }
      assertThat(format.read(HEX.parseHex(row[2])).toBytes()).isEqualTo(built.toBytes());
    }
  }
}
