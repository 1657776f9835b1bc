package io.sketchcube.spark.dictionary.numbering;

import io.sketchcube.SketchException;
import io.sketchcube.spark.dictionary.lookup.JoinDictionaries;
import io.sketchcube.spark.dictionary.lookup.Snapshot;
import io.sketchcube.spark.store.catalog.Name;
import io.sketchcube.spark.store.catalog.Tables;
import io.sketchcube.spark.store.log.DataFile;
import io.sketchcube.spark.store.log.ManifestLog;
import java.security.SecureRandom;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** A dictionary's log and catalog entries, as one session finds, creates and drops them. */
public final class StoredDictionary {
  public final Name name;

  /** The id space, as text. */
  public final String id;

  /** The id of the cube that made this dictionary for itself and will drop it, or else empty. */
  public final String owner;

  private final SparkSession spark;
  private final ManifestLog<DictionaryManifest> log;
  private final DictionaryTables tables;

  private StoredDictionary(SparkSession spark, Name name, String id, String owner, Path root) {
    this.spark = spark;
    this.name = name;
    this.id = id;
    this.owner = owner;
    this.log = new Tables(spark).log(root, DictionaryManifest.class, "the dictionary " + name);
    this.tables = new DictionaryTables(spark, name, id, log);
  }

  public static StoredDictionary createIfMissing(SparkSession spark, Name name, String owner) {
    Optional<StoredDictionary> found = find(spark, name);
    return spark.withActive(
        () -> found.isPresent() ? found.get().published() : claim(spark, name, owner));
  }

  private StoredDictionary published() {
    log.publish(log.latest(), tables::publish);
    return this;
  }

  private static StoredDictionary claim(SparkSession spark, Name name, String owner) {
    Tables catalog = new Tables(spark);
    DictionaryManifest manifest = new DictionaryManifest();
    manifest.space = new SecureRandom().nextLong() >>> 1 | 1;
    manifest.folder = ManifestLog.workFolder(0);
    String id = Long.toString(manifest.space);
    StoredDictionary own = new StoredDictionary(spark, name, id, owner, catalog.newRoot(name, id));
    try {
      catalog.requireFree(name, "the dictionary");
      catalog.requireFree(name.with(DictionaryTables.SUFFIX), "the dictionary");
      own.tables.requireCreate();
      own.log.create(manifest);
      own.tables.claim(manifest, owner);
      return own.published();
    } catch (Exception e) {
      Optional<StoredDictionary> winner = find(spark, name);
      // Once its table is there, another job may have added keys.
      if (!winner.isPresent() || !winner.get().id.equals(id)) {
        own.log.destroy(id);
      } else if (own.log.latestNumber() == 0) {
        own.discard();
        throw e;
      }
      if (!winner.isPresent()) {
        throw e;
      }
      return winner.get().published();
    }
  }

  public static StoredDictionary open(SparkSession spark, Name name) {
    return find(spark, name).orElseThrow(() -> missing(name));
  }

  public static SketchException missing(Name name) {
    return SketchException.of("there is no dictionary %s. Run CREATE SKETCH DICTIONARY %1$s", name);
  }

  public static Optional<StoredDictionary> find(SparkSession spark, Name name) {
    return Optional.ofNullable(new Tables(spark).find(name.with(DictionaryTables.SUFFIX)))
        .filter(table -> Tables.property(table, DictionaryTables.PROPERTY) != null)
        .map(table -> of(spark, name, table));
  }

  private static StoredDictionary of(SparkSession spark, Name name, CatalogTable keys) {
    String id = keys.properties().apply(DictionaryTables.PROPERTY);
    String owner = keys.properties().getOrElse(DictionaryTables.OWNER_PROPERTY, () -> "");
    return new StoredDictionary(
        spark, name, id, owner, new Path(keys.location()).getParent().getParent());
  }

  /** The dictionary of a name, also if only its view is left to show whose files those are. */
  public static Optional<StoredDictionary> remains(SparkSession spark, Name name) {
    Optional<StoredDictionary> whole = find(spark, name);
    Tables catalog = new Tables(spark);
    return whole.isPresent()
        ? whole
        : Optional.ofNullable(Tables.property(catalog.find(name), DictionaryTables.PROPERTY))
            .filter(id -> catalog.roots(name).containsKey(id))
            .map(id -> new StoredDictionary(spark, name, id, "", catalog.newRoot(name, id)));
  }

  public static Stream<StoredDictionary> all(SparkSession spark, String database) {
    String key = DictionaryTables.NAME_PROPERTY;
    List<StoredDictionary> all = new ArrayList<>();
    for (CatalogTable keys : new Tables(spark).withProperty(database, key)) {
      find(spark, new Name(database, keys.properties().apply(key))).ifPresent(all::add);
    }
    return all.stream();
  }

  /** A plan with its dictionary functions bound to the latest versions. */
  public static LogicalPlan bindLookups(SparkSession spark, LogicalPlan plan) {
    return new JoinDictionaries(spark, name -> open(spark, name).snapshot()).apply(plan);
  }

  /** The latest complete version. */
  public Snapshot snapshot() {
    return tables.snapshot();
  }

  public long bytes() {
    return DataFile.bytes(log.latest().manifest.files);
  }

  public String location() {
    return log.data(log.latest().manifest.folder).toString();
  }

  public long extend(Dataset<?> keys) {
    return spark.withActive(() -> new DictionaryWriter(spark, name, log, tables).extend(keys));
  }

  public int compact(Clock clock) {
    return spark.withActive(() -> new DictionaryWriter(spark, name, log, tables).compact(clock));
  }

  /** Requires the right to read every key. */
  public void requireRead() {
    tables.requireRead();
  }

  public void requireDrop() {
    tables.requireDrop();
  }

  /** Drops it without asking for the right. */
  public void discard() {
    tables.drop();
    log.destroy(id);
  }
}
