package io.sketchcube.benchmarks;

import static java.util.Objects.requireNonNull;

import io.sketchcube.launcher.Scratch;
import io.sketchcube.launcher.spark.EmbeddedSpark;
import io.sketchcube.spark.interop.Scala;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** An embedded Spark, and the means to time queries on it. */
final class Bench implements AutoCloseable {
  /** A query that takes longer is cancelled, and reported as over this. */
  static final int LIMIT_SECONDS = 60;

  /** Off unless a contender turns it on, so that COUNT(DISTINCT) is stock Spark's. */
  static final String DISTINCT = "spark.sketchcube.distinct.enabled";

  final long rows;
  final Format format;
  final SparkSession spark;
  final Path warehouse;
  final AtomicLong jobs = new AtomicLong();

  final int runs;
  private final Pattern skip;
  private final AtomicLong shuffled = new AtomicLong();
  private final AtomicLong spilled = new AtomicLong();

  private final List<Contest> contests = new ArrayList<>();
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

  /** A query's best time and its one row, which is null if it ran out of time. */
  record Timing(double seconds, long shuffleBytes, long spilledBytes, @Nullable Row answer) {}

  Bench(long rows, int runs, Pattern skip, Format format) throws IOException {
    this.format = format;
    this.rows = rows;
    this.runs = Math.max(1, runs);
    this.skip = skip;
    Path scratch = Scratch.create();
    warehouse = scratch.resolve("warehouse");
    Map<String, String> settings = new HashMap<>(format.settings(warehouse));
    settings.putAll(
        Map.of("spark.master", "local[2]", "spark.sql.shuffle.partitions", "8", DISTINCT, "false"));
    spark = EmbeddedSpark.start(warehouse, scratch, settings).session();
    spark
        .sparkContext()
        .addSparkListener(
            new SparkListener() {
              @Override
              public void onJobStart(SparkListenerJobStart job) {
                jobs.incrementAndGet();
              }

              @Override
              public void onTaskEnd(SparkListenerTaskEnd task) {
                if (task.taskMetrics() != null) {
                  shuffled.addAndGet(task.taskMetrics().shuffleWriteMetrics().bytesWritten());
                  spilled.addAndGet(task.taskMetrics().diskBytesSpilled());
                }
              }
            });
  }

  /**
   * The usual data: 30 days, 50 countries, 100,000 skewed items, and a user for every four rows. It
   * is written as 16 files, so that a peer can be given small tasks.
   */
  static String visits(long count, long users) {
    return Call.resource("visits.sql").formatted(users, count);
  }

  /** SQL for a UUID's text that is a function of a number. */
  static String uuid(String number) {
    return "concat_ws('-', substr(md5(%1$s), 1, 8), substr(md5(%1$s), 9, 4), substr(md5(%1$s), 13, 4), substr(md5(%1$s), 17, 4), substr(md5(%1$s), 21))"
        .formatted("CAST(" + number + " AS STRING)");
  }

  void store(String table, String query) {
    spark.sql("CREATE TABLE " + table + " USING parquet AS " + query);
  }

  long storedBytes(String table) {
    try (Stream<Path> files = Files.walk(warehouse.resolve(table.replace('.', '/')))) {
      return files
          .filter(file -> file.toString().endsWith(".parquet"))
          .mapToLong(file -> file.toFile().length())
          .sum();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Contest contest(String title) {
    Contest contest = new Contest(this, title);
    contests.add(contest);
    return contest;
  }

  List<Contest> contests() {
    return contests;
  }

  boolean skips(String label) {
    return skip.matcher(label).find();
  }

  /** The best run of a query of ours, after one to warm up. */
  Timing best(String query) {
    return Trials.inTurns(
            List.of(new Trials(runs, Trials.AS_IS, (split, limit) -> limited(query, limit))))
        .get(0)
        .timing();
  }

  Timing limited(String query, double seconds) {
    ScheduledFuture<?> alarm =
        timer.schedule(
            () -> spark.sparkContext().cancelAllJobs(),
            (long) (1000 * seconds),
            TimeUnit.MILLISECONDS);
    try {
      return once(query);
    } catch (Exception e) {
      if (alarm.getDelay(TimeUnit.NANOSECONDS) > 0) {
        throw e;
      }
      // Cancelled tasks take a while to stop, and must not slow the next contender.
      while (Stream.of(spark.sparkContext().statusTracker().getExecutorInfos())
          .anyMatch(executor -> executor.numRunningTasks() > 0)) {
        java.util.concurrent.locks.LockSupport.parkNanos(200_000_000);
      }
      return new Timing(seconds, 0, 0, null);
    } finally {
      alarm.cancel(false);
    }
  }

  Timing once(String statement) {
    return once(() -> spark.sql(statement).collectAsList());
  }

  Timing once(Supplier<List<Row>> work) {
    settle();
    shuffled.set(0);
    spilled.set(0);

    long start = System.nanoTime();
    List<Row> result = work.get();
    double seconds = (System.nanoTime() - start) / 1e9;
    settle();
    return new Timing(
        seconds,
        shuffled.get(),
        spilled.get(),
        result.isEmpty() ? RowFactory.create() : result.get(0));
  }

  /** Runs a statement once, and prints its time if its one row is as expected. */
  double expect(String label, String statement, String expected) {
    Timing timing = once(statement);
    String found = requireNonNull(timing.answer()).mkString(" ");
    check(found.equals(expected), label + " gave " + found + " instead of " + expected);
    System.out.printf(
        Locale.ROOT,
        "- %s: %.2f s, %.0f MB spilled%n",
        label,
        timing.seconds(),
        timing.spilledBytes() / 1e6);
    return timing.seconds();
  }

  static void check(boolean right, String otherwise) {
    if (!right) {
      throw new IllegalStateException("Wrong answer: " + otherwise);
    }
  }

  /** Runs with some settings, and then restores them. */
  <T> T with(Map<String, String> settings, Supplier<T> action) {
    Map<String, String> before = Scala.map(spark.conf().getAll());
    settings.forEach(spark.conf()::set);
    try {
      return action.get();
    } finally {
      settings.keySet().forEach(spark.conf()::unset);
      settings.keySet().stream()
          .filter(before::containsKey)
          .forEach(key -> spark.conf().set(key, before.get(key)));
    }
  }

  private void settle() {
    try {
      spark.sparkContext().listenerBus().waitUntilEmpty();
    } catch (java.util.concurrent.TimeoutException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() {
    timer.shutdownNow();
    spark.stop();
  }
}
