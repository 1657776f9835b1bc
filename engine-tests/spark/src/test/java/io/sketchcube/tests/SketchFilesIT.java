package io.sketchcube.tests;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which writes are fitted to sketches. {@link LargeCellsIT} shows what for. */
class SketchFilesIT {
  private static final String SKETCH = "rb_of(array(id % 2))";

  @TempDir Path folder;

  @Test
  void onlyAQueryWithASketchFunctionIsWrittenOtherwise() {
    assertThat(hasDictionary(write("CAST(CAST(id % 2 AS STRING) AS BINARY)", "a", "b"))).isTrue();
    assertThat(hasDictionary(write(SKETCH, "a", "b"))).isFalse();
  }

  @Test
  void theUsersOptionsAndSettingsStay() {
    assertThat(write(SKETCH, "parquet.block.size", "1000")).hasSizeGreaterThan(10);
    assertThat(TestEngine.with(() -> write(SKETCH, "a", "b"), "parquet.block.size", "1000"))
        .hasSizeGreaterThan(10);
    assertThat(hasDictionary(write(SKETCH, "parquet.enable.dictionary#bm", "true"))).isTrue();
    assertThat(hasDictionary(write(SKETCH, "parquet.enable.dictionary", "true"))).isTrue();
  }

  private static boolean hasDictionary(List<BlockMetaData> groups) {
    return groups.get(0).getColumns().get(0).getEncodingStats().hasDictionaryPages();
  }

  private List<BlockMetaData> write(String column, String option, String value) {
    String path = folder.resolve("cells").toString();
    Dataset<Row> rows =
        TestEngine.session().sql("SELECT " + column + " AS bm FROM range(0, 5000, 1, 1)");
    rows.write().mode("overwrite").option(option, value).parquet(path);
    return rowGroups(
        TestEngine.session().read().schema(rows.schema()).parquet(path).inputFiles()[0]);
  }

  static List<BlockMetaData> rowGroups(String file) {
    try (ParquetFileReader reader =
        ParquetFileReader.open(
            HadoopInputFile.fromPath(new org.apache.hadoop.fs.Path(file), new Configuration()))) {
      return reader.getRowGroups();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
