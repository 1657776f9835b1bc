package io.sketchcube.spark.cube.state;

import io.sketchcube.spark.interop.Plans;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.store.catalog.Name;
import io.sketchcube.spark.store.catalog.Rights;
import io.sketchcube.spark.store.catalog.Tables;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreePattern;

/**
 * The property on a source that names a cube of it, so that planning needs no look-up to find it.
 */
public final class SourceMark {
  /** Followed by the cube's name. The value is its id. */
  private static final String PREFIX = "sketchcube.cube.";

  private final SparkSession spark;
  private final Name source;
  private final String key;
  private final String id;

  SourceMark(StoredCube cube, CubeManifest manifest) {
    spark = cube.spark;
    source = Name.stored(manifest.source);
    key = PREFIX + cube.name;
    id = cube.id;
  }

  /** The names of the cubes of the table that a node scans. */
  public static Stream<String> cubesOf(LogicalPlan node) {
    CatalogTable source = Tables.scannedBy(node);
    List<String> keys = source == null ? new ArrayList<>() : Scala.list(source.properties().keys());
    keys.removeIf(key -> !key.startsWith(PREFIX));
    return keys.stream().map(key -> key.substring(PREFIX.length())).sorted();
  }

  /** The names of the cubes that might answer part of a plan. */
  public static Stream<String> cubesIn(LogicalPlan plan) {
    return plan.containsPattern(TreePattern.AGGREGATE())
        ? Plans.nodes(plan).stream().flatMap(SourceMark::cubesOf)
        : Stream.empty();
  }

  boolean isSet() {
    return id.equals(Tables.property(new Tables(spark).find(source), key));
  }

  /** Whether the source knows the cube by another name. */
  boolean isSetOtherwise() {
    CatalogTable table = new Tables(spark).find(source);
    return table != null && !isSet() && Scala.map(table.properties()).containsValue(id);
  }

  void set() {
    if (new Tables(spark).find(source) != null && !isSet()) {
      alter("SET TBLPROPERTIES ('" + key + "' = '" + id + "')");
    }
  }

  void requireUnset() {
    new Rights(spark).requireAlter(source);
  }

  void unset() {
    alter("UNSET TBLPROPERTIES IF EXISTS ('" + key + "')");
  }

  private void alter(String change) {
    spark.sql("ALTER TABLE " + source.sql() + " " + change);
    spark.sessionState().catalog().refreshTable(source.identifier());
  }
}
