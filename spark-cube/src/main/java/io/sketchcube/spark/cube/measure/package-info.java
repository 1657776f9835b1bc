/** Internal: the aggregates that a cube can store, with a class for each kind. */
package io.sketchcube.spark.cube.measure;
