package io.sketchcube.spark.store.catalog;

import static java.util.stream.Collectors.toList;

import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Shims;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.CacheManager;
import org.apache.spark.sql.execution.CachedData;

/**
 * The entries of Spark's cache that may read a dictionary or a cube. Spark finds those that a
 * table's change outdates by the table's node in their keys, but ours are in no key.
 */
public final class CachedQueries {
  private final SparkSession spark;
  private final Predicate<LogicalPlan> reads;

  /** Takes the test of a query as it was written. */
  public CachedQueries(SparkSession spark, Predicate<LogicalPlan> reads) {
    this.spark = spark;
    this.reads = reads;
  }

  /** Has them planned and computed again. */
  public void renew() {
    keys().forEach(key -> Shims.recache(spark, key));
  }

  public void drop() {
    keys().forEach(key -> Shims.uncache(spark, key));
  }

  @SuppressWarnings("unchecked")
  private List<LogicalPlan> keys() {
    CacheManager cache = spark.sharedState().cacheManager();
    if (cache.isEmpty()) {
      return Collections.emptyList();
    }
    try {
      // Spark has no public way to list its cache.
      Method entries = CacheManager.class.getDeclaredMethod("cachedData");
      entries.setAccessible(true);
      List<CachedData> all = Scala.list((scala.collection.Seq<CachedData>) entries.invoke(cache));
      return all.stream().map(CachedData::plan).filter(reads).collect(toList());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("cannot list the cached queries of this Spark", e);
    }
  }
}
