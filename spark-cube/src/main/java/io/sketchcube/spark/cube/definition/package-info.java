/** Internal: a cube's dimensions, measures and cuboids, as its query gives them. */
package io.sketchcube.spark.cube.definition;
