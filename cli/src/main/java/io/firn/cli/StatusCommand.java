package io.firn.cli;

import io.firn.jobs.Firn;
import io.firn.jobs.Status;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

@Command(name = "status", description = "Show what is waiting, held or failed, and why.")
final class StatusCommand implements Callable<Integer> {
  @ParentCommand private Main main;

  @Override
  public Integer call() throws IOException {
    try (Firn firn = main.connect()) {
      Status status = firn.status();
      main.print(status, () -> Reports.status(status));
    }
    return 0;
  }
}
