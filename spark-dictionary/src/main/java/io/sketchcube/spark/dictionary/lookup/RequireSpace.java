package io.sketchcube.spark.dictionary.lookup;

import io.sketchcube.SketchException;
import io.sketchcube.bitmap.Bitmap;
import io.sketchcube.spark.interop.InterpretedExpression;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataTypes;

/** Passes a function's bitmap on if its ids are of one of the given spaces. */
public final class RequireSpace extends InterpretedExpression {
  private final String function;
  private final Set<Long> spaces;

  public RequireSpace(
      String function, Set<Long> spaces, scala.collection.Seq<Expression> children) {
    super(DataTypes.BinaryType, children, function, spaces);
    this.function = function;
    this.spaces = spaces;
  }

  @Override
  public Object apply(Object bitmap) {
    byte[] bytes = (byte[]) bitmap;
    try {
      if (spaces.size() == 1) {
        Bitmap.requireSpace(bytes, spaces.iterator().next());
        return bitmap;
      }
      long found = Bitmap.fromBytes(bytes).space();
      if (spaces.contains(found)) {
        return bitmap;
      }
      throw SketchException.of(
          "the bitmap holds ids of the space %s, but the query uses them as ids of the spaces %s (0"
              + " is raw ids). Name the dictionary that SHOW SKETCH DICTIONARIES lists with their"
              + " space, or leave such bitmaps out first",
          found, spaces);
    } catch (SketchException e) {
      throw e.in(function);
    }
  }
}
