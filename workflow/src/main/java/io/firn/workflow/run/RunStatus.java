package io.firn.workflow.run;

import io.firn.core.Choice;

/** Where a run stands. */
public enum RunStatus implements Choice {
  QUEUED,
  RUNNING,
  SUCCEEDED,
  FAILED,
  TIMED_OUT,
  STOPPED;

  public boolean isOver() {
    return this != QUEUED && this != RUNNING;
  }

  public boolean canBeRetried() {
    return isOver() && this != SUCCEEDED;
  }

  /** Its name in Step Functions, which has no queue. */
  public String inAws() {
    return this == QUEUED ? RUNNING.name() : this == STOPPED ? "ABORTED" : name();
  }
}
