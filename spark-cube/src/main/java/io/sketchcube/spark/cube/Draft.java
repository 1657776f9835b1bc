package io.sketchcube.spark.cube;

import static java.util.stream.Collectors.toList;

import io.sketchcube.SketchException;
import io.sketchcube.spark.cube.definition.Definition;
import io.sketchcube.spark.cube.measure.DistinctMeasure;
import io.sketchcube.spark.cube.shape.Outcome;
import io.sketchcube.spark.cube.source.SourceName;
import io.sketchcube.spark.cube.state.CubeManifest;
import io.sketchcube.spark.cube.state.CubeState;
import io.sketchcube.spark.cube.state.Defined;
import io.sketchcube.spark.cube.state.DefiningQuery;
import io.sketchcube.spark.cube.state.StoredCube;
import io.sketchcube.spark.dictionary.numbering.StoredDictionary;
import io.sketchcube.spark.store.catalog.Name;
import io.sketchcube.spark.store.catalog.Rights;
import io.sketchcube.spark.store.catalog.Tables;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** A definition as a statement gives it, and the checks of its query, its names and its rights. */
final class Draft {
  final CubeManifest manifest = new CubeManifest();

  private final SparkSession spark;
  private final StoredCube cube;
  private final String verb;

  Draft(StoredCube cube, String verb, String query, Map<String, String> options) {
    this.spark = cube.spark;
    this.cube = cube;
    this.verb = verb;
    manifest.name = cube.name.toString();
    manifest.query = query;
    manifest.database = spark.sessionState().catalog().getCurrentDatabase();
    DefiningQuery.noteNamespace(spark, manifest);
    for (Map.Entry<String, String> option : options.entrySet()) {
      String key = option.getKey().toLowerCase(Locale.ROOT);
      boolean namesDictionary = key.matches("dictionary\\.\\w+");
      manifest.options.put(
          key, namesDictionary ? Name.parse(spark, option.getValue()).sql() : option.getValue());
    }
  }

  /** Whether a stored definition has the same words, and they still give the same columns. */
  boolean repeats(CubeManifest stored) {
    if (!stored.query.equals(manifest.query)
        || !stored.options.equals(manifest.options)
        || !stored.database.equals(manifest.database)
        || !stored.namespace.equals(manifest.namespace)) {
      return false;
    }
    try {
      CubeState.current(cube, stored, verb);
      return true;
    } catch (SketchException outdated) {
      return false;
    }
  }

  /** Checks and completes the manifest, given the definitions that the cube already has. */
  CubeManifest complete(List<CubeManifest> earlier) {
    Defined defined = cube.require(verb, Defined.read(cube, manifest, null));
    Definition definition = defined.definition;
    cube.requireRead(verb, defined, definition.expressions());
    Outcome.Objections objections = new Outcome.Objections();
    definition.expressions().forEach(value -> defined.source.check(value, objections));
    SourceName source = cube.require(verb, objections.or(defined)).sourceName();
    if (source.table != null && cube.hasTable(source.table)) {
      throw cube.cannot(verb, source + " is one of its own tables. Give the new cube another name");
    }
    manifest.source = source.toString();
    manifest.columns = CubeManifest.columnsOf(definition);
    manifest.cuboids = definition.cuboids;
    chooseDictionaries(definition, earlier);
    checkNames();
    return manifest;
  }

  private void chooseDictionaries(Definition definition, List<CubeManifest> earlier) {
    OwnDictionaries own = new OwnDictionaries(cube, manifest);
    for (DistinctMeasure measure : definition.distinctCounts().collect(toList())) {
      Name name = measure.dictionary;
      if (name == null) {
        continue;
      }
      if (!manifest.options.containsKey("dictionary." + measure.name)) {
        own.add(measure);
      } else if (cube.hasDictionary(name)) {
        own.take(name.sql());
      } else {
        checkShared(StoredDictionary.open(spark, name));
      }
    }
    own.choose(earlier);
  }

  private void checkShared(StoredDictionary shared) {
    shared.requireRead();
    if (!shared.owner.isEmpty()) {
      String remedy = "and is dropped with it. Share one from CREATE SKETCH DICTIONARY";
      throw cube.cannot(
          verb, "the dictionary " + shared.name + " is another cube's own, " + remedy);
    }
  }

  private void checkNames() {
    List<Name> tables = manifest.tables(cube.name);
    List<Name> all = new ArrayList<>(tables);
    manifest.ownDictionaries.forEach(own -> all.add(Name.stored(own)));
    if (new HashSet<>(all).size() < all.size()) {
      throw cube.cannot(
          verb,
          "two of its tables would have one name. Use no double underscore in its columns' names");
    }
    all.stream()
        .filter(name -> !(tables.contains(name) ? cube.hasTable(name) : cube.hasDictionary(name)))
        .forEach(name -> new Tables(spark).requireFree(name, "the cube " + cube.name));
    all.forEach(new Rights(spark)::requireCreate);
  }
}
