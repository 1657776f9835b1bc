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
  KYLIN(HashScheme.KYLIN);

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
    Hll sketch =
        this == REDIS
            ? RedisHll.read(input)
            : hash == HashScheme.REDIS ? DorisHll.read(input) : DataSketchesHll.read(input, hash);
    input.end();
    return sketch;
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
      sketch = new Hll(Hll.DEFAULT_PRECISION, hash);
    }
    if (sketch.hash() != hash) {
      throw SketchException.of(
          "this sketch has the hash '%s', but the format '%s' has '%s', so a union there would"
              + " count shared values twice. Build it with hll_build(x, p, '%s')",
          sketch.hash(), this, hash, hash);
    }
    if (hash == HashScheme.REDIS) {
      return this == REDIS
          ? RedisHll.write(atPrecision14(sketch))
          : DorisHll.write(atPrecision14(sketch));
    }
    return this == KYLIN ? KylinHll.write(sketch) : DataSketchesHll.write(sketch);
  }

  private Hll atPrecision14(Hll sketch) {
    if (sketch.precision() == RedisHll.PRECISION) {
      return sketch;
    }
    Hll converted = new Hll(RedisHll.PRECISION);
    if (HllParts.hasTokens(sketch)) {
      Arrays.stream(HllParts.tokens(sketch)).forEach(token -> HllParts.addToken(converted, token));
    } else if (sketch.precision() > RedisHll.PRECISION) {
      converted.merge(sketch);
    } else {
      throw SketchException.of(
          "the format '%s' has precision 14, and registers of precision %s cannot be raised to it."
              + " Build the sketch with p = 14 or more",
          this, sketch.precision());
    }
    return converted;
  }

  /** The format's name in SQL. */
  @Override
  public String toString() {
    return Names.of(this);
  }
}
