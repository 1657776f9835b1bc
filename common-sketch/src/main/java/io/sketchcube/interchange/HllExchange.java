package io.sketchcube.interchange;

import io.sketchcube.SketchException;
import io.sketchcube.hash.HashScheme;
import io.sketchcube.hll.Hll;
import io.sketchcube.hll.HllParts;
import java.util.Arrays;

/**
 * The formats in which other systems store HLLs.
 *
 * <pre>{@code
 * byte[] value = HllExchange.REDIS.write(sketch); // for SET
 * Hll back = HllExchange.REDIS.read(value);
 * }</pre>
 */
public enum HllExchange {
  /** The string value of a Redis or Valkey HyperLogLog. */
  REDIS(HashScheme.REDIS),
  /** Doris' HLL type. */
  DORIS(HashScheme.REDIS),
  /** StarRocks' HLL type, which is Doris'. */
  STARROCKS(HashScheme.REDIS),
  /** What Spark's {@code hll_sketch_agg} returns. */
  DATASKETCHES(HashScheme.DATASKETCHES),
  /** What Hive's {@code ds_hll_sketch} returns: the same layout, from another hash. */
  DATASKETCHES_HIVE(HashScheme.DATASKETCHES_HIVE),
  /** Kylin's {@code hllc} measure. Its bytes do not hold the precision. */
  KYLIN(HashScheme.KYLIN),
  /** The HyperLogLog of Trino, Presto and Athena, cast to VARBINARY. */
  TRINO(HashScheme.TRINO),
  /** What BigQuery's {@code HLL_COUNT.INIT} returns. Its value type picks one of two hashes. */
  BIGQUERY(HashScheme.BIGQUERY);

  private final String sqlName = Names.of(this);
  private final HashScheme hash;

  HllExchange(HashScheme hash) {
    this.hash = hash;
  }

  /** Finds a format by its name in SQL, in any letter case. */
  public static HllExchange named(String name) {
    return Names.find(values(), "HLL", name);
  }

  /** Reads a value at its own precision. */
  public Hll read(byte[] bytes) {
    if (this == KYLIN) {
      throw new SketchException(
          "Kylin does not store an HLL's precision. Give the p of its measure hllc(p), as in"
              + " hll_import(bytes, 'kylin', 14)");
    }
    Input input = new Input(bytes, toString());
    Hll sketch = decode(input);
    input.end();
    return sketch;
  }

  private Hll decode(Input input) {
    switch (this) {
      case REDIS:
        return RedisHll.read(input);
      case DORIS:
      case STARROCKS:
        return DorisHll.read(input);
      case TRINO:
        return TrinoHll.read(input);
      case BIGQUERY:
        return BigQueryHll.read(input);
      default:
        return DataSketchesHll.read(input, hash);
    }
  }

  /** Reads a Kylin value of the given precision, or any other and lowers it to that precision. */
  public Hll read(byte[] bytes, int precision) {
    if (this != KYLIN) {
      Hll sketch = read(bytes);
      sketch.downsize(precision);
      return sketch;
    }
    Input input = new Input(bytes, toString());
    Hll sketch = KylinHll.read(input, HllParts.checkPrecision(precision));
    input.end();
    return sketch;
  }

  /** Writes a sketch, which must have been built with this system's hash. */
  public byte[] write(Hll sketch) {
    if (sketch.isEmpty()) {
      sketch = new Hll(this == TRINO ? TrinoHll.PRECISION : Hll.DEFAULT_PRECISION, hash);
    }
    if (sketch.hash() != hash
        && !(this == BIGQUERY && sketch.hash() == HashScheme.BIGQUERY_INT64)) {
      throw SketchException.of(
          "this sketch has the hash '%s', but the format '%s' has '%s', so a union there would"
              + " count shared values twice. Build it with hll_build(x, p, '%s')",
          sketch.hash(), this, hash, hash);
    }
    switch (this) {
      case REDIS:
        return RedisHll.write(within(RedisHll.PRECISION, RedisHll.PRECISION, sketch));
      case DORIS:
      case STARROCKS:
        return DorisHll.write(within(RedisHll.PRECISION, RedisHll.PRECISION, sketch));
      case KYLIN:
        return KylinHll.write(sketch);
      case TRINO:
        return TrinoHll.write(within(Hll.MIN_PRECISION, TrinoHll.MAX_PRECISION, sketch));
      case BIGQUERY:
        return BigQueryHll.write(within(BigQueryHll.MIN_PRECISION, Hll.MAX_PRECISION, sketch));
      default:
        return DataSketchesHll.write(sketch);
    }
  }

  /** The sketch at the nearest precision that this format has. */
  private Hll within(int lowest, int highest, Hll sketch) {
    int precision = Math.max(lowest, Math.min(sketch.precision(), highest));
    if (sketch.precision() == precision) {
      return sketch;
    }
    Hll converted = new Hll(precision, sketch.hash());
    if (HllParts.hasTokens(sketch)) {
      Arrays.stream(HllParts.tokens(sketch)).forEach(token -> HllParts.addToken(converted, token));
    } else if (sketch.precision() > precision) {
      converted.merge(sketch);
    } else {
      throw SketchException.of(
          "the format '%s' needs precision %s, and registers of precision %s cannot be raised to"
              + " it. Build the sketch with p = %2$s or more",
          this, precision, sketch.precision());
    }
    return converted;
  }

  /** The format's name in SQL. */
  @Override
  public String toString() {
    return sqlName;
  }
}
