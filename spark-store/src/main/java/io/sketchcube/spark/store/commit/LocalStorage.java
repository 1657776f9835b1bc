package io.sketchcube.spark.store.commit;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;

/** A POSIX file system. Its rename replaces the target in silence, whereas a hard link fails. */
final class LocalStorage implements Storage {
  private final boolean singleWriter;

  LocalStorage(boolean singleWriter) {
    this.singleWriter = singleWriter;
  }

  @Override
  public boolean createIfAbsent(
      org.apache.hadoop.fs.Path target, org.apache.hadoop.fs.Path temporary, byte[] content)
      throws IOException {
    return create(Paths.get(target.toUri()), Paths.get(temporary.toUri()), content);
  }

  boolean create(Path target, Path temporary, byte[] content) throws IOException {
    Files.createDirectories(temporary.getParent());
    Files.write(temporary, content, StandardOpenOption.CREATE_NEW);
    try {
      try (FileChannel channel = FileChannel.open(temporary, StandardOpenOption.WRITE)) {
        channel.force(true);
      }
      linkOrMove(temporary, target);
      return true;
    } catch (FileAlreadyExistsException e) {
      return false;
    } finally {
      Files.deleteIfExists(temporary);
    }
  }

  /** Mounts without hard links, such as SMB shares and object stores, refuse with various codes. */
  private void linkOrMove(Path temporary, Path target) throws IOException {
    try {
      Files.createLink(target, temporary);
    } catch (FileAlreadyExistsException | NoSuchFileException e) {
      throw e;
    } catch (FileSystemException | UnsupportedOperationException e) {
      if (!singleWriter) {
        throw SingleWriterStorage.undeclared(
            target, "its file system makes no hard link (" + e + ")");
      }
      Files.move(temporary, target);
    }
  }
}
