/**
 * Dictionaries, which give strings the dense ids that bitmaps need. Start at {@code
 * SketchDictionary}.
 */
package io.sketchcube.spark.dictionary;
