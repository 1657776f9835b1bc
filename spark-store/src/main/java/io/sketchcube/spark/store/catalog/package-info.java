/** Internal: how dictionaries and cubes appear in a session: names, tables, rights and scans. */
package io.sketchcube.spark.store.catalog;
