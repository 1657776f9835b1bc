/** Internal: answers aggregations over a table from its cubes, where that is provably right. */
package io.sketchcube.spark.cube.rewrite;
