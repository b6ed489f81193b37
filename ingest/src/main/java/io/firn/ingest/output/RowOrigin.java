package io.firn.ingest.output;

import io.firn.core.project.RowOperation;
import io.firn.core.project.TableDefinition;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** What made the rows that are written for a table. */
public enum RowOrigin {
  /** A time that names no zone is in the table's. */
  QUERY,
  /** A data flow's times name no zone, and are in UTC. */
  FLOW,
  /** The same, with a last column for the word of each row's {@link RowOperation}. */
  FLOW_OF_CHANGES;

  /** How many values each row has beyond the table's. */
  int marks() {
    return this == FLOW_OF_CHANGES ? 1 : 0;
  }

  ZoneId zoneFor(TableDefinition table) {
    return this == QUERY ? table.zone() : ZoneOffset.UTC;
  }
}
