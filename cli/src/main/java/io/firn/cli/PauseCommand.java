package io.firn.cli;

import io.firn.jobs.Firn;
import io.firn.jobs.Status;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "pause",
    description = "Keep a rule from starting anything. Its files and events wait.")
class PauseCommand implements Callable<Integer> {
  @ParentCommand private Main main;

  @Parameters(paramLabel = "RULE", description = "The rule.")
  private String name;

  @Override
  public Integer call() throws IOException {
    try (Firn firn = main.connect()) {
      Status.Rule rule = firn.flows().pause(name, !(this instanceof Resume));
      main.print(rule, () -> Reports.rule(rule));
    }
    return 0;
  }

  @Command(name = "resume", description = "Let a paused rule go on, with all that has waited.")
  static final class Resume extends PauseCommand {}
}
