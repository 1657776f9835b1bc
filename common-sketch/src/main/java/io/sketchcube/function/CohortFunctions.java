package io.sketchcube.function;

import static io.sketchcube.function.BitmapFunctions.BITMAP;
import static io.sketchcube.function.SqlType.BINARY;

import io.sketchcube.bitmap.Bitmap;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** The aggregates that intersect bitmaps: audiences, retention and funnels. */
final class CohortFunctions {
  private static final SqlType COUNTS = SqlType.arrayOf(SqlType.BIGINT);
  private static final String STEPS =
      " FROM (SELECT 'view' AS step, rb_of(array(1, 2, 3)) AS bm"
          + " UNION ALL SELECT 'cart' AS step, rb_of(array(2, 3)) AS bm"
          + " UNION ALL SELECT 'pay' AS step, rb_of(array(1, 3, 4)) AS bm) t";

  private CohortFunctions() {}

  static List<SqlFunction> all() {
    return Arrays.asList(
        new SqlFunction("rb_intersect", BINARY, BITMAP)
            .describe("Returns the ids that are in the bitmap of every row. A NULL is skipped.")
            .example("SELECT rb_to_array(rb_intersect(bm))" + STEPS, "[3]")
            .aggregate("rb_count", constants -> new BitmapIntersection()),
        new SqlFunction(
                "rb_at_least",
                BINARY,
                BITMAP,
                Parameter.atLeast("k", 1).passedAs(long.class).constant())
            .describe("Returns the ids that are in the bitmaps of at least k rows.")
            .example("SELECT rb_to_array(rb_at_least(bm, 2))" + STEPS, "[1,2,3]")
            .aggregate("rb_count", BitmapAtLeast::new),
        keyed("rb_intersect_keys", BINARY, KeyedUnions::intersection)
            .describe(
                "Unions the rows of each key in keys, and returns the ids that are in all those"
                    + " unions. A key with no row is empty.")
            .example(
                "SELECT rb_to_array(rb_intersect_keys(bm, step, array('view', 'pay')))" + STEPS,
                "[1,3]"),
        keyed("rb_retention", COUNTS, KeyedUnions::retention)
            .describe("For each key in keys, counts the ids that it shares with the first key.")
            .example(
                "SELECT rb_retention(bm, step, array('view', 'cart', 'pay'))" + STEPS, "[3,2,2]"),
        keyed("rb_funnel", COUNTS, KeyedUnions::funnel)
            .describe(
                "For each key in keys, counts the ids that it shares with all keys before it."
                    + " Bitmaps know nothing of the order of events.")
            .example(
                "SELECT rb_funnel(bm, step, array('view', 'cart', 'pay'))" + STEPS, "[3,2,1]"));
  }

  private static SqlFunction keyed(
      String name, SqlType type, Function<List<Bitmap>, Object> result) {
    return new SqlFunction(
            name,
            type,
            BITMAP,
            Parameter.data("key", Domain.KEY),
            Parameter.setting("keys", Domain.KEYS).constant())
        .require(KeyedUnions::checkKeys)
        .aggregate(null, constants -> new KeyedUnions(constants, result));
  }
}
