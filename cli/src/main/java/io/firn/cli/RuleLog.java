package io.firn.cli;

import io.firn.core.error.Problem;
import io.firn.core.error.Words;
import io.firn.ingest.Receipt;
import io.firn.ingest.watch.RuleWatcher;
import java.io.PrintWriter;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;

/** Tells what rules do, a line an event. */
record RuleLog(PrintWriter err, InstantSource clock) implements RuleWatcher.Listener {
  @Override
  public void loaded(String rule, Receipt receipt) {
    say(rule, Reports.summary(receipt));
    Reports.notes(receipt).forEach(note -> err.println(Words.printable(note)));
    receipt.problems().forEach(problem -> troubled(rule, problem));
  }

  @Override
  public void troubled(String rule, Problem problem) {
    say(rule, problem.render());
  }

  private void say(String rule, String text) {
    err.println(clock.instant().truncatedTo(ChronoUnit.SECONDS) + " " + rule + ": " + text);
  }
}
