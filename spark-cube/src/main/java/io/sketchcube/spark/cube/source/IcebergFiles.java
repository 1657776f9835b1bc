package io.sketchcube.spark.cube.source;

import static java.util.stream.Collectors.joining;

import io.sketchcube.spark.interop.Foreign;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Reads Iceberg's scan tasks, each a data file with the delete files that apply to it. */
final class IcebergFiles {
  private IcebergFiles() {}

  static Listing list(List<Object> tasks, IcebergColumns columns) {
    Listing listing = new Listing(columns.partitioning);
    Map<Object, Spec> specs = new HashMap<>();
    Map<String, Listing.Partition> partitions = new HashMap<>();
    for (Object task : tasks) {
      Object file = Foreign.call(task, "file");
      Spec spec =
          specs.computeIfAbsent(
              Foreign.call(file, "specId"), id -> new Spec(Foreign.call(task, "spec"), columns));
      Object values = Foreign.call(file, "partition");
      String group = spec.group(values);
      Listing.Partition partition =
          partitions.computeIfAbsent(group, key -> listing.partitionOf(spec.row(values)));
      long bytes = Foreign.number(file, "fileSizeInBytes");
      String path = location(file);
      String text =
          String.join(
              " ",
              group,
              path,
              Long.toString(bytes),
              String.valueOf(Foreign.orNull(file, "dataSequenceNumber")),
              deletes(task));
      partition.add(SourceFile.hash(text, 0), SourceFile.hash(group, 0) >>> 1, bytes, path, task);
    }
    return listing;
  }

  /** Many deletion vectors may lie in one file. */
  private static String deletes(Object task) {
    return Foreign.list(task, "deletes").stream()
        .map(file ->
            location(file)
                + " "
                + (Foreign.has(file, "contentOffset")
                    ? Foreign.orNull(file, "contentOffset")
                    : null))
        .sorted()
        .collect(joining(" "));
  }

  private static String location(Object file) {
    return Foreign.call(file, Foreign.has(file, "location") ? "location" : "path").toString();
  }

  static String path(Object task) {
    return location(Foreign.call(task, "file"));
  }

  /** Of a file and of its deletes. */
  static Stream<String> locations(SourceFile file) {
    return Stream.concat(
        Stream.of(file.path),
        Foreign.list(file.handle(), "deletes").stream().map(IcebergFiles::location));
  }

  /** About when a file's hidden partition starts, in hours since 1970, if it is one of time. */
  static long hours(SourceFile file) {
    List<Object> fields = Foreign.list(Foreign.call(file.handle(), "spec"), "fields");
    Object values = Foreign.call(Foreign.call(file.handle(), "file"), "partition");
    long[] lengths = {1, 24, 730, 8766};
    for (int place = 0; place < fields.size(); place++) {
      int unit =
          Arrays.asList("hour", "day", "month", "year")
              .indexOf(IcebergColumns.transform(fields.get(place)));
      Object value = Foreign.orNull(values, "get", place, Object.class);
      if (unit >= 0 && value instanceof Number) {
        return lengths[unit] * ((Number) value).longValue();
      }
    }
    return Long.MIN_VALUE;
  }

  static Object specId(SourceFile file) {
    return Foreign.call(Foreign.call(file.handle(), "file"), "specId");
  }

  /** A file that an older snapshot had may lack some of today's partition columns. */
  static boolean hasPartition(SourceFile file, IcebergColumns columns) {
    return columns.partitionIds.stream()
        .allMatch(id -> IcebergColumns.place(Foreign.call(file.handle(), "spec"), id) >= 0);
  }

  /** Reads the partitions of one spec. */
  private static final class Spec {
    private final Object id;
    private final List<Attribute> columns;
    private final int[] places;

    /** Buckets would only multiply the segments. */
    private final int[] grouping;

    Spec(Object spec, IcebergColumns scan) {
      id = Foreign.call(spec, "specId");
      columns = scan.partitioning;
      places =
          scan.partitionIds.stream()
              .mapToInt(column -> IcebergColumns.place(spec, column))
              .toArray();
      List<Object> fields = Foreign.list(spec, "fields");
      grouping =
          IntStream.range(0, fields.size())
              .filter(i -> !IcebergColumns.transform(fields.get(i)).startsWith("bucket"))
              .toArray();
    }

    /** A text that no other spec or values have. */
    String group(Object values) {
      StringBuilder text = new StringBuilder().append(id);
      for (int place : grouping) {
        Object value = Foreign.orNull(values, "get", place, Object.class);
        if (value instanceof ByteBuffer) {
          value = StandardCharsets.ISO_8859_1.decode(((ByteBuffer) value).duplicate());
        }
        text.append('/').append(value == null ? "" : value.toString().length() + ":" + value);
      }
      return text.toString();
    }

    InternalRow row(Object values) {
      @Nullable Object[] row = new Object[places.length];
      for (int i = 0; i < row.length; i++) {
        Object value =
            places[i] < 0 ? null : Foreign.orNull(values, "get", places[i], Object.class);
        if (value instanceof CharSequence) {
          value = UTF8String.fromString(value.toString());
        } else if (value instanceof Integer
            && columns.get(i).dataType().equals(DataTypes.LongType)) {
          value = ((Integer) value).longValue();
        }
        row[i] = value;
      }
      return new GenericInternalRow(row);
    }
  }
}
