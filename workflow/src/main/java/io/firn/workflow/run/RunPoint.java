package io.firn.workflow.run;

import io.firn.core.Checkpoint;

/** The points on a run's way at which tests stop the process. */
public enum RunPoint implements Checkpoint {
  /** Decisions are written and not committed. */
  DECIDED,
  /** They are committed, and nothing has been done about them. */
  JOURNALLED,
  /** Outside work has ended, and its answer is not stored. */
  PERFORMED,
  /** A message has gone out, and that is not stored. */
  SENT
}
