package io.firn.cli;

import io.firn.jobs.Firn;
import io.firn.jobs.Flows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "explain",
    description = "Say which rules matched a file or an event, and why the others did not.")
final class ExplainCommand implements Callable<Integer> {
  @ParentCommand private Main main;

  @Parameters(
      paramLabel = "FILE|EVENT",
      description = "A file's path, STORE/KEY, or an id from 'firn events'.")
  private String subject;

  @Override
  public Integer call() throws IOException {
    Path file = main.shell().folder().resolve(subject);
    try (Firn firn = main.connect()) {
      Flows.Explanation explanation =
          firn.flows().explain(Files.exists(file) ? file.toString() : subject);
      main.print(explanation, () -> RunReports.explanation(explanation));
    }
    return 0;
  }
}
