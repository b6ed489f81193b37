package io.firn.cli;

import io.firn.ingest.stream.StreamStatus;
import io.firn.jobs.Firn;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(name = "flush", description = "Write all that a stream has accepted to its tables, now.")
final class FlushCommand implements Callable<Integer> {
  @ParentCommand private Main main;

  @Parameters(paramLabel = "STREAM", description = "The stream.")
  private String name;

  @Override
  public Integer call() throws IOException {
    try (Firn firn = main.connect()) {
      StreamStatus stream = firn.flush(name);
      main.print(stream, () -> Reports.stream(stream));
    }
    return 0;
  }
}
