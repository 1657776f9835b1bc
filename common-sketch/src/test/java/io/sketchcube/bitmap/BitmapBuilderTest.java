package io.sketchcube.bitmap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.openjdk.jol.info.GraphLayout;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

class BitmapBuilderTest {
  @Property(seed = "1", tries = 400)
  void anyMixOfAddsAndMergesGivesTheSetInOneByteString(@ForAll long seed) {
    Random random = new Random(seed);
    NavigableSet<Long> expected = new TreeSet<>();
    BitmapBuilder builder = seed % 2 == 0 ? new BitmapBuilder() : BitmapBuilder.roomy();
    for (int step = random.nextInt(6); step >= 0; step--) {
      List<Long> ids = new ArrayList<>(IdSets.draw(random));
      expected.addAll(ids);
      Collections.shuffle(ids, random);
      for (int repeat = random.nextInt(3); repeat >= 0; repeat--) {
        if (random.nextBoolean()) {
          ids.forEach(builder::add);
        } else {
          builder.merge(IdSets.bytes(ids));
        }
      }
      if (random.nextInt(3) == 0) {
        assertThat(builder.count()).isEqualTo(expected.size());
      }
    }
    assertThat(builder.toBytes()).isEqualTo(IdSets.bytes(expected));
    assertThat(Bitmap.fromBytes(builder.toBytes()).toArray()).isEqualTo(IdSets.array(expected));
    Bitmap snapshot = builder.build();
    IdSets.draw(random).forEach(builder::add);
    assertThat(snapshot.toArray()).isEqualTo(IdSets.array(expected));
  }

  /** As a running window does, with few or many ids between two counts. */
  @Property(seed = "3", tries = 20)
  void countsAreRightBetweenSmallMerges(@ForAll long seed) {
    Random random = new Random(seed);
    long range = 1L << (8 + random.nextInt(24));
    NavigableSet<Long> expected = new TreeSet<>();
    BitmapBuilder builder = seed % 2 == 0 ? new BitmapBuilder() : BitmapBuilder.roomy();
    for (int row = 0; row < 400; row++) {
      List<Long> ids = random.longs(1 << random.nextInt(10), -range, range).boxed().toList();
      expected.addAll(ids);
      builder.merge(IdSets.bytes(ids));
      if (random.nextBoolean()) {
        assertThat(builder.count()).isEqualTo(expected.size());
      }
    }
    assertThat(builder.build().toArray()).isEqualTo(IdSets.array(expected));
  }

  @Property(seed = "2", tries = 300)
  void storedSizeIsAtMostThatOfRoaringOrOfPlainIds(@ForAll long seed) throws IOException {
    NavigableSet<Long> ids = IdSets.draw(new Random(seed));
    Roaring64NavigableMap peer = Roaring64NavigableMap.bitmapOf(IdSets.array(ids));
    peer.runOptimize();
    ByteArrayOutputStream portable = new ByteArrayOutputStream();
    peer.serializePortable(new DataOutputStream(portable));
    assertThat(Bitmap.of(IdSets.array(ids)).withSpace(7).toBytes().length)
        .isLessThanOrEqualTo(Math.min(portable.size() + 13, 8 * ids.size() + 32));
  }

  @Test
  void scatteredIdsTakeAtMost32BytesEachInMemory() {
    BitmapBuilder builder = new BitmapBuilder();
    SplittableRandom random = new SplittableRandom(1);
    for (long count = 1; count <= 300_000; count++) {
      builder.add(random.nextLong());
      if (count == 3 || (count > 8 && Long.bitCount(count - 1) == 1)) {
        long heap = GraphLayout.parseInstance(builder).totalSize();
        assertThat(heap).isLessThanOrEqualTo(Math.min(builder.heapBytes(), 32 * count));
      }
    }
    assertThat(GraphLayout.parseInstance(Bitmap.fromBytes(builder.toBytes())).totalSize())
        .isLessThan(9 * 300_000);
  }

  @Test
  void repeatsAndLongRunsTakeLittleMemory() {
    BitmapBuilder repeats = new BitmapBuilder();
    LongStream.range(0, 1_000_000).forEach(i -> repeats.add((i % 3) << 40));
    assertThat(repeats.heapBytes()).isLessThan(200);

    BitmapBuilder runs = new BitmapBuilder();
    LongStream.range(0, 1000)
        .forEach(chunk ->
            runs.merge(
                Bitmap.of(LongStream.range(0, 1000).map(i -> chunk << 16 | i).toArray())
                    .toBytes()));
    assertThat(runs.count()).isEqualTo(1_000_000);
    assertThat(runs.heapBytes()).isLessThan(200_000);
  }

  @Test
  void idSpacesDoNotMixUnlessOneSideIsEmpty() {
    BitmapBuilder builder = new BitmapBuilder();
    builder.merge(Bitmap.EMPTY.withSpace(3).toBytes());
    builder.add(1, 42);
    builder.merge(Bitmap.EMPTY.toBytes());
    assertThatThrownBy(() -> builder.add(2)).hasMessageContainingAll("space 42", "space 0");
    assertThatThrownBy(() -> builder.merge(Bitmap.of(2).toBytes()))
        .hasMessageContaining("rb_with_space");
    assertThat(builder.toBytes()).isEqualTo(Bitmap.of(1).withSpace(42).toBytes());
  }

  @Test
  void aBitmapPastItsLimitIsRefused() {
    BitmapBuilder builder = new BitmapBuilder();
    assertThatThrownBy(() ->
            LongStream.range(0, 80_000_000).forEach(i -> builder.add((i / 512) << 16 | (i % 512))))
        .hasMessageContainingAll("1024 MB", "dict_encode");
  }

  @Test
  void tooManyIdsForAnArrayAreRefused() {
    BitmapBuilder builder = new BitmapBuilder();
    LongStream.rangeClosed(0, Bitmap.MAX_LISTED).forEach(builder::add);
    assertThatThrownBy(() -> builder.build().toArray())
        .hasMessageContainingAll("10000001", "rb_explode");
  }
}
