package io.firn.ingest.stream;

import io.firn.core.error.BadText;
import io.firn.core.error.Code;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;

/** Takes the records that a transform does not pass on. */
interface Sidings {
  void reject(StreamRecord record, Problem problem);

  /** Counts records that were left out on purpose. */
  void drop(long count);

  /** The place of a record, for a problem. */
  Place placeOf(StreamRecord record);

  default void reject(StreamRecord record, Code code, BadText why) {
    reject(record, why.at(code, placeOf(record)));
  }
}
