package io.sketchcube.spark.store.commit;

import io.sketchcube.SketchException;
import io.sketchcube.spark.interop.Setting;
import java.io.IOException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Any other storage, whose rename may overwrite. It is safe only while writers do not race. */
final class SingleWriterStorage extends HdfsStorage {
  SingleWriterStorage(FileSystem fileSystem) {
    super(fileSystem);
  }

  static SketchException undeclared(Object folder, String reason) {
    return SketchException.of(
        "cannot write to %s: %s, so two writers could overwrite each other. If only one job at a"
            + " time writes here, set %s=true",
        folder, reason, Setting.SINGLE_WRITER.key);
  }

  @Override
  boolean rename(Path temporary, Path target) throws IOException {
    return !fileSystem.exists(target) && super.rename(temporary, target);
  }
}
