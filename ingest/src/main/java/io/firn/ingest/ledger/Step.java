package io.firn.ingest.ledger;

import io.firn.core.Checkpoint;

/** The points on a batch's way at which tests stop the process. */
public enum Step implements Checkpoint {
  WRITTEN,
  TABLE_CREATED,
  PUBLISHED,
  STORED,
  COMMITTED,
  RECORDED
}
