package io.sketchcube.function;

import static io.sketchcube.bitmap.IdSets.array;
import static io.sketchcube.bitmap.IdSets.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sketchcube.bitmap.Bitmap;
import io.sketchcube.bitmap.IdSets;
import io.sketchcube.hll.Hll;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.PrimitiveIterator;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/**
 * Every bitmap function against a TreeSet. Results are compared as bytes, so they are canonical.
 */
class SetAlgebraTest {
  private static Object call(String name, Object... arguments) {
    return Catalog.get(name).newScalar().apply(PlainArguments.of(arguments));
  }

  /** Aggregates the rows in random parts, of which some are empty, and merges those. */
  private static Object aggregate(
      String name, List<Object> constants, List<Object[]> rows, Random random) {
    Aggregation<Object> aggregation = Catalog.get(name).newAggregation(constants);
    List<Object> states =
        Stream.generate(aggregation::create).limit(1 + random.nextInt(5)).toList();
    rows.forEach(row ->
        aggregation.update(states.get(random.nextInt(states.size())), PlainArguments.of(row)));
    for (Object state : states.subList(1, states.size())) {
      byte[] partial = aggregation.save(state);
      aggregation.merge(states.get(0), partial, 0, partial.length);
    }
    Object result = aggregation.finish(states.get(0));
    if (Catalog.get(name).countedBy() != null) {
      assertThat(aggregation.count(states.get(0))).isEqualTo(call("rb_count", result));
    }
    return result;
  }

  private static List<Long> where(Collection<Long> ids, Predicate<Long> condition) {
    return ids.stream().filter(condition).toList();
  }

  /** A set that shares much with another, as independent draws seldom do. */
  private static NavigableSet<Long> related(NavigableSet<Long> ids, Random random) {
    NavigableSet<Long> related = IdSets.draw(random);
    int keep = random.nextInt(4);
    related.addAll(where(ids, id -> random.nextInt(3) < keep));
    return related;
  }

  @Property(seed = "1", tries = 250)
  void functionsOfTwoSets(@ForAll long seed) {
    Random random = new Random(seed);
    NavigableSet<Long> a = IdSets.draw(random);
    NavigableSet<Long> b = related(a, random);
    NavigableSet<Long> either = new TreeSet<>(a);
    either.addAll(b);
    List<Long> both = where(a, b::contains);
    byte[] x = bytes(a);
    byte[] y = bytes(b);
    assertThat(call("rb_or", x, null, y)).isEqualTo(bytes(either));
    assertThat(call("rb_and", x, y, x)).isEqualTo(bytes(both));
    assertThat(call("rb_xor", x, y))
        .isEqualTo(bytes(where(either, id -> a.contains(id) != b.contains(id))));
    assertThat(call("rb_andnot", x, y)).isEqualTo(bytes(where(a, id -> !b.contains(id))));
    assertThat(call("rb_and_count", x, y)).isEqualTo((long) both.size());
    for (String name : List.of("rb_or", "rb_and", "rb_xor", "rb_andnot")) {
      assertThat(call(Catalog.get(name).countingName(), x, y))
          .isEqualTo(call("rb_count", call(name, x, y)));
    }
    assertThat(call(Catalog.get("rb_or").countingName(), x, null, y))
        .isEqualTo((long) either.size());
    assertThat(call("rb_jaccard", x, y))
        .isEqualTo(either.isEmpty() ? null : (Object) ((double) both.size() / either.size()));
    Scalar contains = Catalog.get("rb_contains").newScalar();
    assertThat(where(either, id -> (Boolean) contains.apply(PlainArguments.of(x, id))))
        .isEqualTo(List.copyOf(a));
  }

  @Property(seed = "2", tries = 250)
  void functionsOfOneSet(@ForAll long seed) {
    Random random = new Random(seed);
    NavigableSet<Long> set = IdSets.draw(random);
    List<Long> ids = List.copyOf(set);
    byte[] x = bytes(set);
    assertThat(call("rb_min", (Object) x)).isEqualTo(set.isEmpty() ? null : set.first());
    assertThat(call("rb_max", (Object) x)).isEqualTo(set.isEmpty() ? null : set.last());
    assertThat(call("rb_to_array", (Object) x)).isEqualTo(array(set));
    List<Long> exploded = new ArrayList<>();
    ((PrimitiveIterator.OfLong) call("rb_explode", (Object) x))
        .forEachRemaining((LongConsumer) exploded::add);
    assertThat(exploded).isEqualTo(ids);
    assertThat(call("rb_to_hll", x, 10)).isEqualTo(call("hll_of", ids, 10));

    LongSupplier near =
        () ->
            ids.isEmpty() || random.nextInt(9) == 0
                ? random.nextLong()
                : ids.get(random.nextInt(ids.size())) + random.nextInt(3) - 1;
    long from = near.getAsLong();
    long until = near.getAsLong();
    assertThat(call("rb_range", x, from, until))
        .isEqualTo(bytes(where(set, id -> id >= from && id < until)));
    int offset = random.nextInt(ids.size() + 3);
    long limit = random.nextInt(5) == 0 ? Long.MAX_VALUE : random.nextInt(ids.size() + 3);
    assertThat(call("rb_page", x, offset, limit))
        .isEqualTo(bytes(ids.stream().skip(offset).limit(limit).toList()));
    int size = 1 + random.nextInt(1 << random.nextInt(17));
    assertThat(call("rb_split", x, size))
        .isEqualTo(
            IntStream.iterate(0, at -> at < ids.size(), at -> at + size)
                .mapToObj(at -> bytes(ids.subList(at, Math.min(at + size, ids.size()))))
                .toArray(byte[][]::new));
  }

  @Property(seed = "3", tries = 100)
  void aggregates(@ForAll long seed) {
    Random random = new Random(seed);
    NavigableSet<Long> model = IdSets.draw(random);
    List<Object[]> rows = new ArrayList<>(List.<Object[]>of(new Object[] {null, 0L}));
    Map<Long, Integer> counts = new HashMap<>();
    List<Set<Long>> byKey = Stream.<Set<Long>>generate(TreeSet::new).limit(4).toList();
    int sets = random.nextInt(8);
    for (int i = 0; i < sets; i++) {
      NavigableSet<Long> ids = related(model, random);
      int key = random.nextInt(4);
      rows.add(new Object[] {bytes(ids), key});
      byKey.get(key).addAll(ids);
      ids.forEach(id -> counts.merge(id, 1, Integer::sum));
    }
    long k = 1L + random.nextInt(5);
    assertThat(aggregate("rb_intersect", List.of(), rows, random))
        .isEqualTo(bytes(where(counts.keySet(), id -> counts.get(id) == sets)));
    assertThat(aggregate("rb_at_least", List.of(k), rows, random))
        .isEqualTo(bytes(where(counts.keySet(), id -> counts.get(id) >= k)));

    List<Long> keys = random.longs(1 + random.nextInt(4), 0, 4).boxed().toList();
    Set<Long> first = byKey.get(keys.get(0).intValue());
    List<Long> left = List.copyOf(first);
    long[] retention = new long[keys.size()];
    long[] funnel = new long[keys.size()];
    for (int i = 0; i < keys.size(); i++) {
      Set<Long> step = byKey.get(keys.get(i).intValue());
      left = where(left, step::contains);
      retention[i] = where(first, step::contains).size();
      funnel[i] = left.size();
    }
    assertThat(aggregate("rb_intersect_keys", List.of(keys), rows, random)).isEqualTo(bytes(left));
    assertThat(aggregate("rb_retention", List.of(keys), rows, random)).isEqualTo(retention);
    assertThat(aggregate("rb_funnel", List.of(keys), rows, random)).isEqualTo(funnel);
  }

  /** Enough ids to fill the counter's list or arrays several times, and counts of many bits. */
  @Property(seed = "5", tries = 12)
  void atLeastOverManyRows(@ForAll long seed) {
    Random random = new Random(seed);
    long gap = new long[] {-37, 11, 700, 1L << 33}[random.nextInt(4)];
    int[] counts = new int[40_000];
    List<Object[]> rows = new ArrayList<>();
    for (int row = 0; row < 150; row++) {
      int[] picked =
          IntStream.range(0, counts.length)
              .filter(i -> random.nextInt(counts.length) < i)
              .toArray();
      IntStream.of(picked).forEach(i -> counts[i]++);
      rows.add(new Object[] {bytes(IntStream.of(picked).mapToObj(i -> gap * i).toList())});
    }
    long k = 1L + random.nextInt(1 << random.nextInt(8));
    assertThat(aggregate("rb_at_least", List.of(k), rows, random))
        .isEqualTo(
            bytes(
                IntStream.range(0, counts.length)
                    .filter(i -> counts[i] >= k)
                    .mapToObj(i -> gap * i)
                    .toList()));
  }

  @Example
  void toHllTakesEveryPartOfALargeBitmap() {
    long[] ids = LongStream.range(0, 2_500_000).toArray();
    Hll expected = new Hll(18);
    LongStream.of(ids).forEach(expected::add);
    assertThat(call("rb_to_hll", Bitmap.of(ids).toBytes(), 18)).isEqualTo(expected.toBytes());
  }

  /** They are of one length, and differ in so few bytes that most samples of them are equal. */
  @Property(seed = "6", tries = 3)
  void containsTellsAlternatingBitmapsApart(@ForAll long seed) {
    Random random = new Random(seed);
    List<Long> all = IntStream.range(0, 3000).mapToObj(i -> 7L * i).toList();
    List<byte[]> without =
        IntStream.range(0, 8).mapToObj(i -> bytes(where(all, id -> id != 700 + 7L * i))).toList();
    Scalar contains = Catalog.get("rb_contains").newScalar();
    for (int row = 0; row < 500; row++) {
      int bitmap = random.nextInt(8);
      int id = random.nextInt(8);
      assertThat(contains.apply(PlainArguments.ofRow(without.get(bitmap), 700 + 7L * id)))
          .isEqualTo(id != bitmap);
    }
  }

  /** Each kept bitmap counts for over a kilobyte, so these outgrow any share of the test's heap. */
  @Test
  void containsStaysRightWhenItDropsKeptBitmaps() {
    Scalar contains = Catalog.get("rb_contains").newScalar();
    long bitmaps = Math.max(32 << 20, Runtime.getRuntime().maxMemory() / 32) / 1024;
    for (long first = 1; first < bitmaps; first++) {
      byte[] ids =
          Bitmap.of(LongStream.range(first, first + 40).map(i -> i << 44 | 1L << 62).toArray())
              .toBytes();
      for (long id = first - 1; id <= first + 1; id++) {
        assertThat(contains.apply(PlainArguments.ofRow(ids, id << 44 | 1L << 62)))
            .isEqualTo(id >= first);
      }
    }
  }

  @Property(seed = "4", tries = 50)
  void mixedSpacesFailInAnyOrderEvenWhenNothingIsShared(@ForAll long seed) {
    Random random = new Random(seed);
    List<Object[]> rows =
        Arrays.asList(
            new Object[] {Bitmap.of(1).toBytes(), 0},
            new Object[] {Bitmap.of(1).toBytes(), 0},
            new Object[] {Bitmap.of(2).toBytes(), 1},
            new Object[] {Bitmap.EMPTY.toBytes(), 1},
            new Object[] {Bitmap.of(3).withSpace(9).toBytes(), 2});
    Collections.shuffle(rows, random);
    Map.<String, List<Object>>of(
            "rb_intersect",
            List.of(),
            "rb_at_least",
            List.of(4L),
            "rb_funnel",
            List.of(List.of(0L, 1L, 2L)))
        .forEach((name, constants) ->
            assertThatThrownBy(() -> aggregate(name, constants, rows, random))
                .hasMessageContaining("space 9"));
    assertThatThrownBy(() -> call("rb_and", rows.stream().map(row -> row[0]).toArray()))
        .hasMessageContaining("space 9");
  }
}
