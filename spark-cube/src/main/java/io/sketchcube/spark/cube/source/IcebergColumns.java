package io.sketchcube.spark.cube.source;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.sketchcube.spark.cube.shape.Outcome;
import io.sketchcube.spark.cube.shape.Reason;
import io.sketchcube.spark.interop.Foreign;
import io.sketchcube.spark.interop.Scala;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.jspecify.annotations.Nullable;

/** The columns of a scan of an Iceberg table, where a column is its field id and not its name. */
final class IcebergColumns {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** The columns by whose own values every file of the snapshot is partitioned. */
  final List<Attribute> partitioning = new ArrayList<>();

  /** Their field ids. */
  final List<Object> partitionIds = new ArrayList<>();

  private final LogicalPlan scan;
  private final Object table;
  final Object schema;

  /** The schema is the one that the scan has, which is an old one if it travels in time. */
  IcebergColumns(LogicalPlan scan, Object table, Object schema, @Nullable Object snapshot) {
    this.scan = scan;
    this.table = table;
    this.schema = schema;
    List<Object> specs = specs(snapshot);
    for (Attribute column : Scala.list(scan.output())) {
      Object id = id(schema, column.name());
      if (id != null
          && column.dataType().typeName().matches("boolean|integer|long|date|string")
          && id.equals(id(Foreign.call(table, "schema"), column.name()))
          && specs.stream().allMatch(spec -> place(spec, id) >= 0)) {
        partitioning.add(column);
        partitionIds.add(id);
      }
    }
  }

  /** The columns from which any file's partition is computed, other than its bucket. */
  List<Attribute> partitionSources(@Nullable Object snapshot) {
    Set<Object> ids =
        specs(snapshot).stream()
            .flatMap(spec -> Foreign.list(spec, "fields").stream())
            .filter(field -> !transform(field).matches("bucket.*|void"))
            .map(field -> Foreign.call(field, "sourceId"))
            .collect(toSet());
    return Scala.<Attribute>list(scan.output()).stream()
        .filter(column -> ids.contains(id(schema, column.name())))
        .collect(toList());
  }

  /** Old files keep the spec that they were written with. */
  private List<Object> specs(@Nullable Object snapshot) {
    Map<?, ?> all = (Map<?, ?>) Foreign.call(table, "specs");
    List<Object> used = new ArrayList<>();
    if (snapshot != null && all.size() > 1) {
      Foreign.list(snapshot, "dataManifests", Foreign.call(table, "io")).stream()
          .filter(manifest ->
              (Boolean) Foreign.call(manifest, "hasAddedFiles")
                  || (Boolean) Foreign.call(manifest, "hasExistingFiles"))
          .map(manifest -> Foreign.call(manifest, "partitionSpecId"))
          .distinct()
          .forEach(id -> used.add(all.get(id)));
    }
    return used.isEmpty() ? Collections.singletonList(Foreign.call(table, "spec")) : used;
  }

  /** Where a spec's partitions have a column's own value, or else -1. */
  static int place(Object spec, Object id) {
    List<Object> fields = Foreign.list(spec, "fields");
    for (int place = 0; place < fields.size(); place++) {
      if (id.equals(Foreign.call(fields.get(place), "sourceId"))
          && transform(fields.get(place)).equals("identity")) {
        return place;
      }
    }
    return -1;
  }

  static String transform(Object partitionField) {
    return Foreign.call(partitionField, "transform").toString();
  }

  private static @Nullable Object field(Object schema, String name) {
    return Foreign.orNull(Foreign.call(schema, "asStruct"), "field", name);
  }

  private static @Nullable Object id(Object schema, String name) {
    Object field = field(schema, name);
    return field == null ? null : Foreign.call(field, "fieldId");
  }

  private static String describe(Object schema, String name) {
    Object field = field(schema, name);
    return field == null ? "" : Foreign.call(field, "fieldId") + " " + Foreign.call(field, "type");
  }

  /** The ids and types of some columns, and the names by which imported files have them. */
  String describe(Set<String> names) {
    StringJoiner text = new StringJoiner(",");
    Set<Object> ids = new HashSet<>();
    for (String name : new TreeSet<>(names)) {
      text.add(name + " " + describe(schema, name));
      ids.add(id(schema, name));
    }
    try {
      for (JsonNode mapped :
          JSON.readTree(properties(table).getOrDefault("schema.name-mapping.default", "[]"))) {
        if (ids.contains(mapped.path("field-id").asInt())) {
          text.add(mapped.toString());
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
    return text.toString();
  }

  @SuppressWarnings("unchecked")
  static Map<String, String> properties(Object table) {
    return (Map<String, String>) Foreign.call(table, "properties");
  }

  /**
   * Iceberg reads chosen files by today's schema, where a name must mean what it does in the scan.
   */
  Outcome<IcebergColumns> unchanged() {
    Object today = Foreign.call(table, "schema");
    for (Attribute column : Scala.list(scan.output())) {
      String now = describe(today, column.name());
      if (!now.isEmpty() && !now.equals(describe(schema, column.name()))) {
        return Reason.SOURCE.because("the column %s has changed since that snapshot", column);
      }
    }
    return Outcome.of(this);
  }

  /**
   * Whether Iceberg takes a filter's names alike in each of its schemas, and compares their values
   * as Spark does.
   */
  boolean canFilter(String[] names, Object snapshot) {
    Object then =
        ((Map<?, ?>) Foreign.call(table, "schemas")).get(Foreign.orNull(snapshot, "schemaId"));
    Object today = Foreign.call(table, "schema");
    return then != null
        && Stream.of(names)
            .allMatch(name ->
                describe(today, name)
                        .matches("\\d+ (boolean|int|long|date|string|timestamp(tz)?|decimal.*)")
                    && !name.contains(".")
                    && describe(then, name).equals(describe(today, name)));
  }
}
