package io.firn.jobs;

import io.firn.core.error.Problem;
import io.firn.ingest.Receipt;
import io.firn.workflow.run.Run;

/** Hears what goes on in the background. It may be called from any thread. */
public interface Activity {
  Activity UNHEARD = new Activity() {};

  default void loaded(String job, Receipt receipt) {}

  default void ended(Run run) {}

  default void troubled(String subject, Problem problem) {}
}
