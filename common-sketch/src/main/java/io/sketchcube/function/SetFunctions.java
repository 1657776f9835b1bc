package io.sketchcube.function;

import static io.sketchcube.function.BitmapFunctions.BITMAP;
import static io.sketchcube.function.Parameter.atLeast;
import static io.sketchcube.function.Parameter.data;
import static io.sketchcube.function.Parameter.setting;
import static io.sketchcube.function.Sketches.bitmap;
import static io.sketchcube.function.SqlType.BIGINT;
import static io.sketchcube.function.SqlType.BINARY;
import static java.util.Collections.singletonList;

import io.sketchcube.SketchException;
import io.sketchcube.bitmap.Bitmap;
import io.sketchcube.hash.HashScheme;
import io.sketchcube.hll.Hll;
import io.sketchcube.hll.HllParts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The scalar functions that combine, search and cut bitmaps. */
final class SetFunctions {
  private static final Parameter A = data("a", Domain.BITMAP);
  private static final Parameter B = data("b", Domain.BITMAP);
  private static final String TWO = "(rb_of(array(1, 2, 3)), rb_of(array(3, 4)))";
  private static final String FIVE = "rb_of(array(10, 20, 30, 40, 50))";

  private static final int HASHED_AT_ONCE = 1 << 20;

  private SetFunctions() {}

  static List<SqlFunction> all() {
    return Arrays.asList(
        new SqlFunction("rb_or", BINARY, A, B.repeated())
            .describe("Returns the ids that are in any argument.")
            .example("SELECT rb_to_array(rb_or" + TWO + ")", "[1,2,3,4]")
            .scalarThatKeeps(combine(Bitmap::or))
            .counted("rb_count", fold(Bitmap::or, (a, b) -> a.count() + b.count() - a.andCount(b))),
        new SqlFunction("rb_and", BINARY, A, B.repeated())
            .describe("Returns the ids that are in every argument.")
            .example("SELECT rb_to_array(rb_and" + TWO + ")", "[3]")
            .scalarThatKeeps(combine(Bitmap::and))
            .counted("rb_count", fold(Bitmap::and, Bitmap::andCount)),
        new SqlFunction("rb_xor", BINARY, A, B)
            .describe("Returns the ids that are in exactly one of a and b.")
            .example("SELECT rb_to_array(rb_xor" + TWO + ")", "[1,2,4]")
            .scalarThatKeeps(combine(Bitmap::xor))
            .counted(
                "rb_count", fold(Bitmap::xor, (a, b) -> a.count() + b.count() - 2 * a.andCount(b))),
        new SqlFunction("rb_andnot", BINARY, A, B)
            .describe("Returns the ids that are in a and not in b.")
            .example("SELECT rb_to_array(rb_andnot" + TWO + ")", "[1,2]")
            .scalarThatKeeps(combine(Bitmap::andNot))
            .counted("rb_count", fold(Bitmap::andNot, (a, b) -> a.count() - a.andCount(b))),
        new SqlFunction("rb_and_count", BIGINT, A, B)
            .describe("Counts the ids that are in both, without building their bitmap.")
            .example("SELECT rb_and_count" + TWO, "1")
            .scalarThatKeeps(ofPair(Bitmap::andCount)),
        new SqlFunction("rb_jaccard", SqlType.DOUBLE, A, B)
            .describe(
                "Divides the number of ids in both by the number in either. NULL if both are"
                    + " empty.")
            .example("SELECT rb_jaccard" + TWO, "0.25")
            .mayReturnNull()
            .scalarThatKeeps(ofPair(SetFunctions::jaccard)),
        new SqlFunction("rb_contains", SqlType.BOOLEAN, BITMAP, data("id", Domain.ID))
            .describe("Tells whether the bitmap holds an id. NULL if the id is NULL.")
            .example("SELECT rb_contains(" + FIVE + ", 20)", "true")
            .mayReturnNull()
            .scalarThatKeeps(SetFunctions::contains),
        new SqlFunction("rb_min", BIGINT, BITMAP)
            .describe("Returns the smallest id, or NULL if there is none.")
            .example("SELECT rb_min(" + FIVE + ")", "10")
            .mayReturnNull()
            .scalar(arguments -> unlessEmpty(bitmap(arguments, 0), Bitmap::min)),
        new SqlFunction("rb_max", BIGINT, BITMAP)
            .describe("Returns the largest id, or NULL if there is none.")
            .example("SELECT rb_max(" + FIVE + ")", "50")
            .mayReturnNull()
            .scalar(arguments -> unlessEmpty(bitmap(arguments, 0), Bitmap::max)),
        new SqlFunction("rb_explode", BIGINT, BITMAP)
            .describe(
                "Streams a row for each id, in a column named id. Use it in SELECT or LATERAL"
                    + " VIEW.")
            .example("SELECT rb_explode(rb_of(array(8, 7)))", "7\n8")
            .table(arguments -> bitmap(arguments, 0).iterator()),
        new SqlFunction(
                "rb_range",
                BINARY,
                BITMAP,
                setting("from", Domain.INTEGER),
                setting("until", Domain.INTEGER))
            .describe("Keeps the ids that are at least from and below until.")
            .example("SELECT rb_to_array(rb_range(" + FIVE + ", 20, 40))", "[20,30]")
            .scalar(arguments ->
                bitmap(arguments, 0).range(arguments.integer(1), arguments.integer(2)).toBytes()),
        new SqlFunction("rb_page", BINARY, BITMAP, atLeast("offset", 0), atLeast("limit", 0))
            .describe("Skips the offset smallest ids, and keeps at most limit of the rest.")
            .example("SELECT rb_to_array(rb_page(" + FIVE + ", 3, 5))", "[40,50]")
            .scalar(arguments ->
                bitmap(arguments, 0).page(arguments.integer(1), arguments.integer(2)).toBytes()),
        new SqlFunction(
                "rb_split",
                SqlType.arrayOf(BINARY),
                BITMAP,
                atLeast("max_ids", 1).passedAs(long.class))
            .describe("Cuts a bitmap into ascending parts of max_ids ids; the last may have fewer.")
            .example("SELECT rb_to_array(rb_split(" + FIVE + ", 2)[1])", "[30,40]")
            .scalar(SetFunctions::split),
        new SqlFunction(
                "rb_to_hll", BINARY, BITMAP, HllFunctions.PRECISION.optional(Hll.DEFAULT_PRECISION))
            .describe(
                "Returns what hll_build would make of the ids. They must be raw ids, of space 0.")
            .example("SELECT hll_estimate(rb_to_hll(" + FIVE + "))", "5")
            .scalar(SetFunctions::toHll));
  }

  private static Supplier<Scalar> combine(BinaryOperator<Bitmap> operation) {
    return fold(operation, (a, b) -> operation.apply(a, b).toBytes());
  }

  private static Supplier<Scalar> ofPair(BiFunction<Bitmap, Bitmap, @Nullable Object> measure) {
    return fold(Bitmap::and, measure);
  }

  /** Combines all arguments but the last, and then that result with the last. */
  private static Supplier<Scalar> fold(
      BinaryOperator<Bitmap> operation, BiFunction<Bitmap, Bitmap, @Nullable Object> last) {
    return () -> {
      List<DecodedBitmap> decoded = new ArrayList<>();
      return arguments -> {
        while (decoded.size() < arguments.count()) {
          decoded.add(new DecodedBitmap());
        }
        Bitmap result = decoded.get(0).of(arguments, 0);
        // An intersection that turns empty forgets its space.
        Bitmap witness = result;
        for (int i = 1; ; i++) {
          Bitmap next = decoded.get(i).of(arguments, i);
          witness.requireSameSpace(next);
          if (i == arguments.count() - 1) {
            return last.apply(result, next);
          }
          witness = witness.count() > 0 ? witness : next;
          result = operation.apply(result, next);
        }
      };
    };
  }

  private static @Nullable Object jaccard(Bitmap a, Bitmap b) {
    long both = a.andCount(b);
    long either = a.count() + b.count() - both;
    return either == 0 ? null : Double.valueOf((double) both / either);
  }

  private static Scalar contains() {
    DecodedBitmap decoded = new DecodedBitmap();
    return arguments -> {
      Bitmap ids = decoded.of(arguments, 0);
      return arguments.isNull(1) ? null : Boolean.valueOf(ids.contains(arguments.integer(1)));
    };
  }

  private static @Nullable Long unlessEmpty(Bitmap ids, Function<Bitmap, Long> end) {
    return ids.count() == 0 ? null : end.apply(ids);
  }

  private static byte[][] split(Arguments arguments) {
    List<Bitmap> parts = bitmap(arguments, 0).split(arguments.integer(1));
    byte[][] stored = new byte[parts.size()][];
    for (int i = 0; i < stored.length; i++) {
      stored[i] = parts.get(i).toBytes();
    }
    return stored;
  }

  private static byte[] toHll(Arguments arguments) {
    Bitmap ids = bitmap(arguments, 0);
    if (ids.space() != 0) {
      throw new SketchException(
          "the bitmap holds a dictionary's ids (space "
              + ids.space()
              + "), whose HLL would not match one of the keys. Use hll_build on the keys, or"
              + " rb_with_space(bm, 0) to count the ids");
    }
    Hll sketch = new Hll(HllFunctions.precision(arguments, 1));
    for (Bitmap part :
        ids.count() <= HASHED_AT_ONCE ? singletonList(ids) : ids.split(HASHED_AT_ONCE)) {
      long[] tokens = part.toArray();
      for (int i = 0; i < tokens.length; i++) {
        tokens[i] = HashScheme.REDIS.tokenOfInteger(tokens[i]);
      }
      HllParts.addTokens(sketch, tokens, 0, tokens.length);
    }
    return sketch.toBytes();
  }
}
