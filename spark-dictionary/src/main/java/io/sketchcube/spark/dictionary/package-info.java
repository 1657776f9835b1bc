/** Dictionaries, which give strings the dense ids that bitmaps need. */
package io.sketchcube.spark.dictionary;
