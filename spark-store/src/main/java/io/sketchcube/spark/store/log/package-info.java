/**
 * Internal: the numbered manifests and the files of a dictionary or a cube. It needs no session.
 */
package io.sketchcube.spark.store.log;
