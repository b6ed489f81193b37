package io.firn.ingest.stream;

import com.google.common.collect.Lists;
import io.firn.core.error.Problem;
import java.util.List;

/**
 * Bounds the search for the records that make a batch fail. Each try is a run of the engine, so a
 * fault that most records share would otherwise take hours.
 */
final class Patience {
  private int halvingsLeft = 200;

  /**
   * The halves to try in the place of some records that failed, or none if they are to be rejected.
   */
  <T> List<List<T>> halves(List<T> records) {
    return records.size() > 1 && halvingsLeft-- > 0
        ? Lists.partition(records, (records.size() + 1) / 2)
        : List.of();
  }

  /** The failure of some records, as the reason to reject each. */
  static Problem blame(Problem failure, int records) {
    return records == 1
        ? failure
        : failure.adding(" (in this record or one near it: too many fail to tell them apart)");
  }
}
