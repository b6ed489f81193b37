package io.firn.cli;

import io.firn.core.error.Problem;
import io.firn.core.error.Words;
import io.firn.ingest.Receipt;
import io.firn.jobs.Activity;
import io.firn.workflow.run.Run;
import io.firn.workflow.run.RunStatus;
import java.io.PrintWriter;
import java.time.InstantSource;

/** Tells of loads, and of whatever goes wrong, a line an event. */
record ServerLog(PrintWriter err, InstantSource clock) implements Activity {
  @Override
  public void loaded(String job, Receipt receipt) {
    say(job, Reports.summary(receipt));
    Reports.notes(receipt).forEach(note -> err.println(Words.printable(note)));
    receipt.problems().forEach(problem -> troubled(job, problem));
  }

  @Override
  public void ended(Run run) {
    if (run.status() != RunStatus.SUCCEEDED && run.origin().parentCall() == null) {
      say(run.target(), Words.printable(RunReports.headline(run) + " See: firn runs " + run.id()));
    }
  }

  @Override
  public void troubled(String subject, Problem problem) {
    say(subject, problem.render());
  }

  private void say(String subject, String text) {
    err.println(Reports.time(clock.millis()) + " " + subject + ": " + text);
  }
}
