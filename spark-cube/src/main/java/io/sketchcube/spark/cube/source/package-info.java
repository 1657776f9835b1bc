/** Internal: the tables that a cube can be built from, with a class for each format. */
package io.sketchcube.spark.cube.source;
