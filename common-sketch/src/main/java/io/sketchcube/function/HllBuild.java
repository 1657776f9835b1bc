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

  /**
   * Another system's hash takes only the types that its owner hashes. Over integers, 'bigquery' is
   * replaced by the hash that records that type.
   */
  static void bindHash(List<SqlType> types, List<Object> constants) {
    SqlType type = types.get(0);
    if (scheme(constants) == HashScheme.BIGQUERY && type.isInteger()) {
      constants.set(1, HashScheme.BIGQUERY_INT64.toString());
    }
    HashScheme scheme = scheme(constants);
    if (!type.is(Kind.NULL) && !hashes(scheme, type)) {
      throw SketchException.of(
          "the hash '%s' is not defined for %s. Cast x to STRING or BIGINT as the sketches that you"
              + " want to match did, or use the default hash",
          scheme, type);
    }
  }

  private static boolean hashes(HashScheme scheme, SqlType type) {
    switch (scheme) {
      case DATASKETCHES:
        return type.is(Kind.INTEGER, Kind.STRING, Kind.CHAR, Kind.BINARY);
      case DATASKETCHES_HIVE:
        return type.is(
            Kind.INTEGER, Kind.TINY_INTEGER, Kind.FLOATING, Kind.STRING, Kind.CHAR, Kind.BINARY);
      case KYLIN:
        return type.isInteger() || type.is(Kind.STRING, Kind.CHAR);
      case TRINO:
        return type.isInteger() || type.is(Kind.STRING, Kind.FLOATING);
      case BIGQUERY:
        return type.is(Kind.STRING, Kind.BINARY);
      case BIGQUERY_INT64:
        return type.isInteger();
      default:
        return true;
    }
  }

  private static HashScheme scheme(List<Object> constants) {
    return constants.size() < 2 ? HashScheme.REDIS : HashScheme.named((String) constants.get(1));
  }

  @Override
  public boolean takesSketches() {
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
