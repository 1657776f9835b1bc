package io.sketchcube.tests;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.sketchcube.spark.SketchExtensions;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Separate executor JVMs, with the jar given only to spark-submit's --jars. */
class ClusterIT {
  @TempDir Path home;

  @ParameterizedTest
  @ValueSource(strings = {"JavaSerializer", "KryoSerializer"})
  void sketchesCrossProcesses(String serializer) throws Exception {
    String jar =
        SketchExtensions.class.getProtectionDomain().getCodeSource().getLocation().getPath();
    List<String> spark =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(
                entry ->
                    entry.endsWith(".jar") && !entry.equals(jar) && !entry.contains("surefire"))
            .collect(toList());
    Files.createFile(home.resolve("RELEASE"));
    Path jars = Files.createDirectory(home.resolve("jars"));
    for (int i = 0; i < spark.size(); i++) {
      Files.createSymbolicLink(jars.resolve(i + ".jar"), Paths.get(spark.get(i)));
    }
    Map<String, String> environment = new HashMap<>();
    environment.put("CLASSPATH", String.join(File.pathSeparator, spark));
    environment.put("SPARK_HOME", home.toString());
    environment.put("SPARK_SCALA_VERSION", TestEngine.is("spark4") ? "2.13" : "2.12");
    environment.put("SPARK_LOCAL_HOSTNAME", "localhost");
    String query =
        "SELECT sum(n), sum(m), sum(size(r)) FROM (SELECT rb_count(rb_build(id)) n,"
            + " hll_estimate(hll_build(id)) m, rb_retention(rb_of(array(id)), id % 2, array(0, 1))"
            + " r, count(*) FROM range(0, 90000, 1, 4) GROUP BY id % 9000) WHERE"
            + " rb_contains((SELECT rb_build(id) FROM range(20)), n)";
    ChildJvm driver =
        new ChildJvm(
            "1g",
            environment,
            Class.forName("org.apache.spark.deploy.SparkSubmit"),
            "--master",
            "local-cluster[2,1,600]",
            "--jars",
            jar,
            "--conf",
            "spark.executor.memory=600m",
            "--conf",
            "spark.ui.enabled=false",
            "--conf",
            "spark.sql.shuffle.partitions=3",
            "--conf",
            "spark.sketchcube.aggregate.maxMemory=1m",
            "--conf",
            "spark.sql.warehouse.dir=" + home.resolve("warehouse"),
            "--conf",
            "spark.sql.autoBroadcastJoinThreshold=-1",
            "--conf",
            "spark.sql.adaptive.advisoryPartitionSizeInBytes=64k",
            "--conf",
            "spark.serializer=org.apache.spark.serializer." + serializer,
            "--conf",
            "spark.sql.extensions=" + SketchExtensions.class.getName(),
            "--class",
            Driver.class.getName(),
            applicationJar(),
            query,
            "CREATE SKETCH DICTIONARY d",
            "EXTEND SKETCH DICTIONARY d AS SELECT id FROM range(500)",
            "SELECT rb_count(rb_build(n)), count(n), count(DISTINCT task) > 3 FROM (SELECT n,"
                + " spark_partition_id() AS task FROM (SELECT dict_encode('d', IF(id < 500, id, 7))"
                + " AS n FROM range(0, 90000, 1, 4)))");
    assertThat(driver.output()).containsExactly("[90000,90000,18000]", "[500]", "[500,90000,true]");
  }

  private String applicationJar() throws IOException {
    Path jar = home.resolve("application.jar");
    String name = Driver.class.getName().replace('.', '/') + ".class";
    try (java.nio.file.FileSystem archive =
            java.nio.file.FileSystems.newFileSystem(
                java.net.URI.create("jar:" + jar.toUri()),
                Collections.singletonMap("create", "true"));
        InputStream bytes = ClassLoader.getSystemResourceAsStream(name)) {
      Files.createDirectories(archive.getPath(name).getParent());
      Files.copy(bytes, archive.getPath(name));
    }
    return jar.toString();
  }

  /** The submitted program. */
  public static final class Driver {
    private Driver() {}

    public static void main(String[] statements) {
      SparkSession spark = SparkSession.builder().getOrCreate();
      for (String statement : statements) {
        spark.sql(statement).collectAsList().forEach(System.out::println);
      }
      spark.stop();
    }
  }
}
