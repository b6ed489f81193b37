package io.firn.ingest;

import java.nio.file.Path;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A file offered to a table.
 *
 * @param path its real path
 * @param provisional whether it is only still, and may yet turn out to be the start of a longer
 *     file
 * @param run the run that offers it
 * @param isStopped says whether that run has been stopped since
 */
public record Arrival(
    Path path, boolean provisional, @Nullable Long run, BooleanSupplier isStopped) {
  /** A file that a person named. */
  public static Arrival of(Path path) {
    return new Arrival(path, false, null, () -> false);
  }
}
