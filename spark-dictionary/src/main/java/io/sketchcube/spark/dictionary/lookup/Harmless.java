package io.sketchcube.spark.dictionary.lookup;

import io.sketchcube.spark.expression.Calls;
import io.sketchcube.spark.interop.Scala;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.RuntimeReplaceable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataTypes;

/** Knows expressions that never fail and have no effect, and so may be computed for any row. */
final class Harmless {
  private static final Pattern CLASSES =
      Pattern.compile(
          "org.apache.spark.sql.catalyst.expressions.(AttributeReference|Alias|GetStructField|If|In"
              + "|CreateNamedStruct|CaseWhen|Coalesce|And|Or|Not|Is(Not)?Null|EqualTo|EqualNullSafe"
              + "|(Less|Greater)Than(OrEqual)?|Concat(Ws)?|Lower|Upper|StringTrim|Substring)");

  private Harmless() {}

  static boolean is(Expression value) {
    if (value instanceof RuntimeReplaceable) {
      return is(((RuntimeReplaceable) value).replacement());
    }
    if (value.foldable()) {
      return value instanceof Literal || evaluates(value);
    }
    boolean itself =
        value instanceof Cast
            ? widens((Cast) value)
            : value instanceof DictionaryLookup
                ? value.prettyName().equals(DictionaryLookup.TRY_ENCODE)
                : CLASSES.matcher(value.getClass().getName()).matches();
    return itself && value.children().forall(Harmless::is);
  }

  /** Whether all of a node's own expressions are. */
  static boolean is(LogicalPlan node) {
    return Scala.<Expression>list(node.expressions()).stream().allMatch(Harmless::is);
  }

  private static boolean evaluates(Expression constant) {
    try {
      Calls.finishAnalysis(constant).eval(InternalRow.empty());
      return true;
    } catch (Exception e) {
      return false; // Spark reports it, if a row gets that far.
    }
  }

  private static boolean widens(Cast cast) {
    return cast.dataType().equals(DataTypes.StringType)
        || (cast.dataType().equals(DataTypes.LongType)
            && DictionaryLookup.isInteger(cast.child().dataType()));
  }
}
