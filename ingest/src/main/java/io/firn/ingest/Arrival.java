package io.firn.ingest;

import java.nio.file.Path;

/**
 * A file offered to a table.
 *
 * @param path its real path
 * @param provisional whether it is only still, and may yet turn out to be the start of a longer
 *     file
 */
public record Arrival(Path path, boolean provisional) {}
