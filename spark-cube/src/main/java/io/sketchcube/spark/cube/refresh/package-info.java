/** Internal: builds a cube's segments and commits its next version. */
package io.sketchcube.spark.cube.refresh;
