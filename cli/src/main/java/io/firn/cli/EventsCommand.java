package io.firn.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.firn.jobs.Firn;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(name = "events", description = "List the latest events.")
final class EventsCommand implements Callable<Integer> {
  @ParentCommand private Main main;

  @Option(names = "--limit", paramLabel = "N", description = "The most to list. Default: 20.")
  private int limit = 20;

  @Override
  public Integer call() throws IOException {
    try (Firn firn = main.connect()) {
      List<JsonNode> events = firn.flows().events(Math.max(0, limit));
      main.print(events, () -> RunReports.events(events));
    }
    return 0;
  }
}
