package io.sketchcube.spark.store.commit;

import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** HDFS, where a rename is atomic and fails if its target is a file. */
class HdfsStorage implements Storage {
  final FileSystem fileSystem;

  HdfsStorage(FileSystem fileSystem) {
    this.fileSystem = fileSystem;
  }

  static boolean holds(FileSystem fileSystem, Path folder) throws IOException {
    boolean mounted = folder.toUri().getScheme().equals("viewfs");
    Path real = mounted ? fileSystem.resolvePath(folder.getParent()) : folder;
    return real.toUri().getScheme().matches("(s?web)?hdfs");
  }

  @Override
  public final boolean createIfAbsent(Path target, Path temporary, byte[] content)
      throws IOException {
    try (OutputStream out = fileSystem.create(temporary, false)) {
      out.write(content);
    }
    if (rename(temporary, target)) {
      return true;
    }
    fileSystem.delete(temporary, false);
    if (!fileSystem.exists(target)) {
      throw new IOException("cannot rename " + temporary + " to " + target);
    }
    return false;
  }

  boolean rename(Path temporary, Path target) throws IOException {
    return fileSystem.rename(temporary, target);
  }
}
