/** Internal: the one atomic step that a commit needs, for each kind of storage. */
package io.sketchcube.spark.store.commit;
