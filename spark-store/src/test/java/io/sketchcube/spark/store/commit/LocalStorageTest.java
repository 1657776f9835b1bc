package io.sketchcube.spark.store.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A test cannot mount anything, but the JDK's ZIP file system has no hard links either. */
class LocalStorageTest {
  @Test
  void aCommitNeedsASingleWriterAndStillReplacesNothing(@TempDir Path folder) throws IOException {
    try (FileSystem zip =
        FileSystems.newFileSystem(
            URI.create("jar:" + folder.resolve("mount.zip").toUri()),
            Collections.singletonMap("create", "true"))) {
      Path temporary = zip.getPath("/log/temporary");
      Path target = zip.getPath("/log/manifest");
      assertThatThrownBy(() -> new LocalStorage(false).create(target, temporary, new byte[] {1}))
          .hasMessageContainingAll("no hard link", "spark.sketchcube.singleWriter=true");
      assertThat(target.getParent()).isEmptyDirectory();
      assertThat(new LocalStorage(true).create(target, temporary, new byte[] {2})).isTrue();
      assertThat(new LocalStorage(true).create(target, temporary, new byte[] {3})).isFalse();
      assertThat(Files.readAllBytes(target)).containsExactly(2);
      assertThat(temporary).doesNotExist();
    }
  }
}
