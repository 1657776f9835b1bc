package io.sketchcube.function;

import io.sketchcube.SketchException;
import io.sketchcube.function.SqlType.Kind;
import io.sketchcube.hash.HashScheme;
import io.sketchcube.hash.ValueHasher;
import io.sketchcube.hll.Hll;
import io.sketchcube.hll.HllParts;
import java.util.List;

/** {@code hll_build}. Its constants are the precision and the hash, both optional. */
final class HllBuild extends HllUnion implements NumberInput<Hll> {
  private final int precision;
  private final HashScheme scheme;
  private final ValueHasher hasher;

  HllBuild(List<Object> constants) {
    precision = constants.isEmpty() ? Hll.DEFAULT_PRECISION : ((Long) constants.get(0)).intValue();
    scheme = scheme(constants);
    hasher = new ValueHasher(scheme);
  }

  /** Another system's hash takes only the types that its owner hashes. */
  static void checkType(List<SqlType> types, List<Object> constants) {
    HashScheme scheme = scheme(constants);
    SqlType type = types.get(0);
    boolean known = type.is(Kind.NULL, Kind.INTEGER, Kind.STRING, Kind.CHAR);
    if (scheme == HashScheme.DATASKETCHES) {
      known |= type.is(Kind.BINARY);
    } else if (scheme == HashScheme.DATASKETCHES_HIVE) {
      known |= type.is(Kind.BINARY, Kind.TINY_INTEGER, Kind.FLOATING);
    } else if (scheme == HashScheme.KYLIN) {
      known |= type.isInteger();
    }
    if (!known && scheme != HashScheme.REDIS) {
      throw SketchException.of(
          "the hash '%s' is not defined for %s. Cast x to STRING or BIGINT as the sketches that you"
              + " want to match did, or use the default hash",
          scheme, type);
    }
  }

  private static HashScheme scheme(List<Object> constants) {
    return constants.size() < 2 ? HashScheme.REDIS : HashScheme.named((String) constants.get(1));
  }

  @Override
  public boolean mergesRows() {
    return false;
  }

  @Override
  public long number(Arguments row) {
    row.hash(0, hasher);
    return hasher.token();
  }

  @Override
  public void numbersOfIntegers(long[] values, int count) {
    for (int i = 0; i < count; i++) {
      values[i] = scheme.tokenOfInteger(values[i]);
    }
  }

  @Override
  public void addAll(Hll state, long[] tokens, int from, int until) {
    HllParts.addTokens(state, tokens, from, until);
  }

  @Override
  public long grownHeapBytes() {
    return 1L << precision;
  }

  @Override
  public Hll create() {
    return new Hll(precision, scheme);
  }

  @Override
  public long update(Hll state, Arguments row) {
    long before = HllParts.heapBytes(state);
    if (!row.isNull(0)) {
      row.hash(0, hasher);
      HllParts.addToken(state, hasher.token());
    }
    return HllParts.heapBytes(state) - before;
  }
}
