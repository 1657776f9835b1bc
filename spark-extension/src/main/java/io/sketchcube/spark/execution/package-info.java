/** Internal: takes each execution's plan through Spark's cache, the cubes and the dictionaries. */
package io.sketchcube.spark.execution;
