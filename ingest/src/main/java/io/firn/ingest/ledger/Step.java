package io.firn.ingest.ledger;

/** The points on a batch's way at which tests stop the process. */
public enum Step {
  WRITTEN,
  TABLE_CREATED,
  PUBLISHED,
  STORED,
  COMMITTED,
  RECORDED
}
