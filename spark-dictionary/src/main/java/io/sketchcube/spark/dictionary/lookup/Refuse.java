package io.sketchcube.spark.dictionary.lookup;

import io.sketchcube.SketchException;
import io.sketchcube.spark.interop.InterpretedExpression;
import io.sketchcube.spark.store.catalog.Name;
import org.apache.spark.sql.catalyst.expressions.Expression;

/**
 * Fails as a dictionary function does for a key or an id that its dictionary lacks, unless NULL.
 */
public final class Refuse extends InterpretedExpression {
  private final String function;
  private final Name dictionary;

  public Refuse(String function, Name dictionary, scala.collection.Seq<Expression> children) {
    super(DictionaryLookup.resultType(function), children, function, dictionary);
    this.function = function;
    this.dictionary = dictionary;
  }

  @Override
  public Object apply(Object probe) {
    String template =
        probe instanceof Long
            ? "%s: the dictionary %s has no id %s. The ids must come from dict_encode on this"
                + " dictionary"
            : "%s: the dictionary %s has no key %s. Run EXTEND SKETCH DICTIONARY %2$s AS SELECT"
                + " <the keys> first, or use try_dict_encode";
    throw SketchException.of(
        template,
        function,
        dictionary,
        probe instanceof Long ? probe : SketchException.quote(probe.toString()));
  }

  @Override
  public String toString() {
    return "refuse(" + child() + ")";
  }
}
