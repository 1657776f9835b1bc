package io.sketchcube.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.sketchcube.spark.interop.Setting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * The table in docs/settings.md follows from the declarations. {@code -Dsketchcube.regenerate}
 * writes it.
 */
class SettingsPageTest {
  @Test
  void theTableIsCurrent() throws IOException {
    String table =
        Stream.of(Setting.values())
            .map(
                each -> "| `" + each.key + "` | `" + each.byDefault + "` | " + each.effect + " |\n")
            .collect(joining());
    Path file = Paths.get("../docs/settings.md");
    String page =
        new String(Files.readAllBytes(file), UTF_8)
            .replaceFirst("(\\| `spark\\.sketchcube\\..*\n)+", table);
    if (Boolean.getBoolean("sketchcube.regenerate")) {
      Files.write(file, page.getBytes(UTF_8));
    }
    assertThat(file).content(UTF_8).contains(table).isEqualTo(page);
  }
}
