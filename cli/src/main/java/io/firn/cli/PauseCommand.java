package io.firn.cli;

import io.firn.ingest.stream.StreamStatus;
import io.firn.jobs.Firn;
import io.firn.jobs.Status;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "pause",
    description = "Keep a rule from starting anything, or a stream from writing. What comes waits.")
class PauseCommand implements Callable<Integer> {
  @ParentCommand private Main main;

  @Parameters(paramLabel = "NAME", description = "The rule or the stream; both, if they share it.")
  private String name;

  @Override
  public Integer call() throws IOException {
    try (Firn firn = main.connect()) {
      boolean paused = !(this instanceof Resume);
      Status status = firn.status();
      boolean isStream = status.streams().stream().anyMatch(stream -> stream.name().equals(name));
      if (isStream) {
        StreamStatus stream = firn.pause(name, paused);
        main.print(stream, () -> Reports.stream(stream));
      }
      if (!isStream || status.rules().stream().anyMatch(rule -> rule.name().equals(name))) {
        Status.Rule rule = firn.flows().pause(name, paused);
        main.print(rule, () -> Reports.rule(rule));
      }
    }
    return 0;
  }

  @Command(
      name = "resume",
      description = "Let a paused rule or stream go on, with all that has waited.")
  static final class Resume extends PauseCommand {}
}
