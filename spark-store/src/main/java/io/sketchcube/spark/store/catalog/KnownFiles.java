package io.sketchcube.spark.store.catalog;

import io.sketchcube.spark.interop.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Exactly the Parquet files of one version, so that a query keeps them whatever is committed next.
 */
@SuppressWarnings("MissingOverride") // Each Scala version overrides one of a pair of overloads.
final class KnownFiles implements FileIndex {
  private final Name table;
  private final Path root;
  private final StructType partitionSchema;
  private final Map<Long, List<FileStatus>> files;

  KnownFiles(Name table, Path root, StructType partitionSchema, Map<Long, List<FileStatus>> files) {
    this.table = table;
    this.root = root;
    this.partitionSchema = partitionSchema;
    this.files = files;
  }

  public scala.collection.immutable.List<PartitionDirectory> listFiles(
      scala.collection.Seq<Expression> partitionFilters,
      scala.collection.Seq<Expression> dataFilters) {
    List<PartitionDirectory> folders = new ArrayList<>();
    for (Map.Entry<Long, List<FileStatus>> group : files.entrySet()) {
      Object[] values = partitionSchema.isEmpty() ? new Object[0] : new Object[] {group.getKey()};
      FileStatus[] statuses = group.getValue().toArray(new FileStatus[0]);
      folders.add(PartitionDirectory.apply(new GenericInternalRow(values), statuses));
    }
    return Scala.seq(folders);
  }

  public scala.collection.immutable.List<PartitionDirectory> listFiles(
      scala.collection.immutable.Seq<Expression> partitionFilters,
      scala.collection.immutable.Seq<Expression> dataFilters) {
    return listFiles((scala.collection.Seq<Expression>) partitionFilters, dataFilters);
  }

  @Override
  public scala.collection.immutable.List<Path> rootPaths() {
    return Scala.seqOf(root);
  }

  @Override
  public String[] inputFiles() {
    return all().map(file -> file.getPath().toUri().toString()).toArray(String[]::new);
  }

  @Override
  public void refresh() {}

  @Override
  public long sizeInBytes() {
    return all().mapToLong(FileStatus::getLen).sum();
  }

  @Override
  public StructType partitionSchema() {
    return partitionSchema;
  }

  private Stream<FileStatus> all() {
    return files.values().stream().flatMap(List::stream);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof KnownFiles
        && files.equals(((KnownFiles) other).files)
        && root.equals(((KnownFiles) other).root);
  }

  @Override
  public int hashCode() {
    return root.hashCode();
  }

  @Override
  public String toString() {
    return table.toString();
  }
}
