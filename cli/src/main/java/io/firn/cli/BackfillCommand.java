package io.firn.cli;

import static java.util.stream.Collectors.joining;

import io.firn.jobs.Firn;
import io.firn.jobs.Flows;
import io.firn.workflow.rule.Firings;
import io.firn.workflow.run.RunStatus;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
    name = "backfill",
    description = "Feed a rule the files that were there before it, or its schedule's past times.")
final class BackfillCommand implements Callable<Integer> {
  @ParentCommand private Main main;
  @Spec private CommandSpec spec;
  @Mixin private Waiter waiter;

  @Parameters(paramLabel = "RULE", description = "The rule.")
  private String rule;

  @Override
  public Integer call() throws IOException {
    Flows.Period period = OptionFlags.read(spec, Flows.Period.class);
    try (Firn firn = main.connect();
        ProgressLine progress = new ProgressLine(main)) {
      Firings.Range range = firn.flows().backfill(rule, period);
      Flows.Tally tally = new Flows.Tally(Map.of(RunStatus.QUEUED, range.size()));
      while (!waiter.detaches() && tally.count(status -> !status.isOver()) > 0) {
        progress.report(tally.count(RunStatus::isOver) + " of " + range.size() + " done");
        tally = firn.flows().tally(range);
      }
      progress.close();
      long failed = tally.count(RunStatus::canBeRetried);
      String counts =
          new TreeMap<>(tally.counts())
              .entrySet().stream()
                  .map(count -> count.getValue() + " " + count.getKey().word())
                  .collect(joining(", "));
      main.print(
          tally,
          () ->
              List.of(
                  range.size() == 0
                      ? "The rule " + rule + " has had all of those already."
                      : "Backfill of "
                          + rule
                          + ": "
                          + counts
                          + "."
                          + (failed == 0 ? "" : " See 'firn runs --status failed'.")));
      return failed == 0 ? 0 : 1;
    }
  }
}
