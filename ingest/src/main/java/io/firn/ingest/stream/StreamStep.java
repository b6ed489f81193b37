package io.firn.ingest.stream;

import io.firn.core.Checkpoint;

/** The points on a record's way at which tests stop the process, besides those of a commit. */
public enum StreamStep implements Checkpoint {
  APPENDED,
  SYNCED,
  PACKED,
  REGISTERED,
  DELIVERED,
  TRIMMED
}
