package io.sketchcube.spark.dictionary.lookup;

import io.sketchcube.SketchException;
import io.sketchcube.spark.expression.SketchAggregate;
import io.sketchcube.spark.expression.SketchScalar;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Trees;
import io.sketchcube.spark.store.catalog.Name;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * Gives the bitmaps that a plan builds the space of their ids, and refuses ids that meet a bitmap
 * or a dictionary of another space.
 */
final class IdSpaces {
  private final Function<Name, Snapshot> versions;
  private final Origins origins = new Origins(this::spaceOf);
  private final Map<Long, Name> dictionaries = new HashMap<>();

  /** For a call that lists a stored bitmap's ids, the spaces that the plan takes them to be of. */
  private final Map<Expression, Set<Long>> expected = new HashMap<>();

  IdSpaces(Function<Name, Snapshot> versions) {
    this.versions = versions;
  }

  /** Children come first, so every column is known before it is used. */
  LogicalPlan label(LogicalPlan plan) {
    origins.learnLoops(plan);
    LogicalPlan labelled =
        origins.follow(plan, node -> node.transformExpressionsUp(Scala.total(this::label)));
    return labelled.transformUpWithSubqueries(
        Scala.total(node -> node.transformExpressionsDown(Scala.total(this::checked))));
  }

  private Expression label(Expression call) {
    if (call instanceof DictionaryLookup && ((DictionaryLookup) call).decodes()) {
      checkDecoding((DictionaryLookup) call);
    }
    if (!Origins.isSketchFunction(call)) {
      return call;
    }
    String name = call.prettyName();
    List<Expression> arguments = Scala.list(call.children());
    boolean builds = arguments.size() == 1 && (name.equals("rb_build") || name.equals("rb_of"));
    if (!builds && !name.equals("rb_contains")) {
      return call;
    }
    Origin ids = origins.ofAnyPart(arguments.get(arguments.size() - 1));
    if (ids.spaces.size() > 1) {
      throw new SketchException(
              "the ids may be of the spaces "
                  + describe(ids.spaces)
                  + ", in which equal numbers stand for different keys. Encode all with one"
                  + " dictionary, or give the space: rb_build(id, space)")
          .in(name);
    }
    if (ids.dictionaries().isEmpty()) {
      return call;
    }
    long space = ids.dictionaries().first();
    expect(ids, space);
    if (name.equals("rb_build")) {
      return new SketchAggregate(name, Scala.seqOf(arguments.get(0), Trees.bigint(space)), 0, 0);
    }
    return builds
        ? new SketchScalar("rb_with_space", Scala.seqOf(call, Trees.bigint(space)))
        : requiring(call, Collections.singleton(space));
  }

  /** Raw ids pass, since a table may have stored a dictionary's ids as plain numbers. */
  private void checkDecoding(DictionaryLookup call) {
    long space = spaceOf(call.dictionary);
    Origin ids = origins.ofAnyPart(call.children().head());
    Set<Long> foreign = ids.dictionaries();
    foreign.remove(space);
    if (!foreign.isEmpty()) {
      throw SketchException.of(
              "cannot decode ids of the space %s in the space %s, where they stand for other keys."
                  + " Name the dictionary that encoded them",
              describe(foreign), describe(Collections.singleton(space)))
          .in(call.prettyName());
    }
    expect(ids, space);
  }

  private void expect(Origin ids, long space) {
    for (Expression reader : ids.readers) {
      Collections.addAll(
          expected.computeIfAbsent(reader, key -> new TreeSet<>()), Origin.RAW_SPACE, space);
    }
  }

  private Expression checked(Expression call) {
    Set<Long> spaces = Origins.isSketchFunction(call) ? expected.get(call) : null;
    return spaces == null ? call : requiring(call, spaces);
  }

  /** The call, with a check of the bitmap that is its first argument. */
  private static Expression requiring(Expression call, Set<Long> spaces) {
    List<Expression> arguments = Scala.list(call.children());
    arguments.set(0, new RequireSpace(call.prettyName(), spaces, Scala.seqOf(arguments.get(0))));
    return call.withNewChildren(Scala.seq(arguments));
  }

  private long spaceOf(Name dictionary) {
    long space = versions.apply(dictionary).space;
    dictionaries.put(space, dictionary);
    return space;
  }

  private String describe(Collection<Long> spaces) {
    StringJoiner text = new StringJoiner(" and ");
    for (long space : spaces) {
      Object name = space == Origin.RAW_SPACE ? "raw ids" : dictionaries.get(space);
      text.add(space + (name == null ? "" : " (" + name + ")"));
    }
    return text.toString();
  }
}
