/** Internal: runs the dictionary functions in a plan. Start at {@code JoinDictionaries}. */
package io.sketchcube.spark.dictionary.lookup;
