package io.firn.ingest.write;

import io.firn.core.error.Problem;
import io.firn.lake.NewFile;
import java.util.List;
import java.util.Map;

/**
 * The data files of a batch, and what became of each load.
 *
 * @param files they hold all rows of the counted loads, and none of the failed
 */
public record Written(List<NewFile> files, Map<Long, Counts> counts, Map<Long, Problem> failures) {
  /** How many rows a load has, and how many of them lacked trailing fields. */
  public record Counts(long rows, long shortRows) {}
}
