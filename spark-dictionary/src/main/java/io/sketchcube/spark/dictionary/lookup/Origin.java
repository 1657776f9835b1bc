package io.sketchcube.spark.dictionary.lookup;

import java.util.HashSet;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;

/** Where the ids in one atomic part of a value, or in a bitmap there, may come from. */
final class Origin {
  /** Stands for the space of numbers that come from no dictionary. */
  static final long RAW_SPACE = 0;

  /** A constant fits any space. */
  static final Origin CONSTANT = new Origin();

  static final Origin RAW = of(RAW_SPACE);

  /** Neither set changes once the origin is made. */
  final SortedSet<Long> spaces = new TreeSet<>();

  /** The calls that took the ids out of bitmaps whose space only their bytes can tell. */
  final Set<Expression> readers = new HashSet<>();

  private Origin() {}

  static Origin of(long space) {
    Origin origin = new Origin();
    origin.spaces.add(space);
    return origin;
  }

  Origin or(Origin other) {
    Origin both = new Origin();
    for (Origin part : new Origin[] {this, other}) {
      both.spaces.addAll(part.spaces);
      both.readers.addAll(part.readers);
    }
    return both;
  }

  /** The origin of the ids that a call takes out of a bitmap of this origin. */
  Origin readBy(Expression reader) {
    Origin ids = new Origin();
    ids.readers.addAll(readers);
    ids.spaces.addAll(dictionaries().isEmpty() ? RAW.spaces : dictionaries());
    if (spaces.isEmpty() || spaces.contains(RAW_SPACE)) {
      ids.readers.add(reader);
    }
    return ids;
  }

  /** Whether a part of this origin and type could make any result other than raw. */
  boolean isWorthFollowing(DataType type) {
    return spaces.isEmpty()
        ? DictionaryLookup.isInteger(type)
        : !dictionaries().isEmpty() || !readers.isEmpty();
  }

  SortedSet<Long> dictionaries() {
    SortedSet<Long> known = new TreeSet<>(spaces);
    known.remove(RAW_SPACE);
    return known;
  }
}
