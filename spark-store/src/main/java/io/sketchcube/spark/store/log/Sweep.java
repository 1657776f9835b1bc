package io.sketchcube.spark.store.log;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** Deletes the manifests and work folders of a {@link ManifestLog} that nothing can need again. */
final class Sweep {
  private static final Pattern WORK = Pattern.compile("\\d{1,10}-[0-9a-f-]{36}");

  /** Kept whatever their age, so that a number is never free again while a writer might take it. */
  private static final int KEPT_MANIFESTS = 20;

  private Sweep() {}

  /** A version that was replaced after the time {@code oldest} keeps its files. */
  static <M> void run(
      ManifestLog<M> log, long published, long oldest, Function<M, Stream<String>> foldersInUse) {
    NavigableMap<Long, FileStatus> manifests = log.manifests();
    NavigableSet<String> used = new TreeSet<>();
    for (long number : manifests.keySet()) {
      Path file = requireNonNull(manifests.get(number)).getPath();
      Map.Entry<Long, FileStatus> next = manifests.higherEntry(number);
      if (number >= published || requireNonNull(next).getValue().getModificationTime() > oldest) {
        foldersInUse.apply(log.read(file)).forEach(used::add);
      } else if (number < published - KEPT_MANIFESTS) {
        log.folders.delete(file);
      }
    }
    for (String place : Arrays.asList("data", "log")) {
      for (FileStatus entry : log.folders.list(new Path(log.root, place)).values()) {
        String name = entry.getPath().getName();
        if (WORK.matcher(name).matches() && Long.parseLong(name.split("-", 2)[0]) < published) {
          prune(log.folders, entry.getPath(), name, used);
        }
      }
    }
  }

  private static void prune(Folders folders, Path path, String folder, NavigableSet<String> used) {
    String inside = used.ceiling(folder + "/");
    if (inside != null && inside.startsWith(folder + "/")) {
      folders
          .list(path)
          .forEach((name, file) -> prune(folders, file.getPath(), folder + "/" + name, used));
    } else if (!used.contains(folder)) {
      folders.delete(path);
    }
  }
}
