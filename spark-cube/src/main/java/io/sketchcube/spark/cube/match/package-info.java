/** Internal: whether a definition serves a query's shape. It touches no session and no storage. */
package io.sketchcube.spark.cube.match;
