/**
 * Internal: keeps dictionaries, and gives new keys their ids. Start at {@code StoredDictionary}.
 */
package io.sketchcube.spark.dictionary.numbering;
