/** Internal: what a cube has stored, and which of it still holds for its source. */
package io.sketchcube.spark.cube.state;
