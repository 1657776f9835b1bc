/** Internal: the {@code SKETCH} statements, as thin layers over the Java API. */
package io.sketchcube.spark.statement;
