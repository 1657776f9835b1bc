package io.sketchcube.spark.dictionary.lookup;

import io.sketchcube.spark.interop.InterpretedExpression;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.store.catalog.Name;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** A dictionary function as a true scalar, which asks a {@link LocalIndex} row by row. */
public final class IndexedLookup extends InterpretedExpression {
  private final String function;
  private final Name dictionary;
  private final KeyFiles files;
  private transient volatile @Nullable LocalIndex index;

  public IndexedLookup(
      String function, Name dictionary, KeyFiles files, scala.collection.Seq<Expression> children) {
    super(DictionaryLookup.resultType(function), children, function, dictionary, files);
    this.function = function;
    this.dictionary = dictionary;
    this.files = files;
  }

  @Override
  public @Nullable Object apply(Object probe) {
    boolean decodes = probe instanceof Long;
    LocalIndex known = index;
    if (known == null) {
      known = LocalIndex.of(files, decodes, child() instanceof Literal ? probe : null);
      index = known;
    }
    Object found = decodes ? known.keyOf((Long) probe) : known.idOf((UTF8String) probe);
    if (found != null || function.equals(DictionaryLookup.TRY_ENCODE)) {
      return found;
    }
    return new Refuse(function, dictionary, children()).apply(probe);
  }

  @Override
  public String prettyName() {
    return function;
  }

  @Override
  public scala.collection.Iterator<Object> stringArgs() {
    return Scala.<Object>seqOf(dictionary, child()).iterator();
  }
}
