/** Internal: the join beneath the dictionary functions, which shares a hot key among tasks. */
package io.sketchcube.spark.dictionary.join;
