package io.firn.cli;

import io.firn.jobs.Firn;
import io.firn.workflow.run.Run;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(name = "stop", description = "Stop a run, with the runs and tasks that it waits for.")
final class StopCommand implements Callable<Integer> {
  @ParentCommand private Main main;

  @Parameters(paramLabel = "ID", description = "The run.")
  private long id;

  @Override
  public Integer call() throws IOException {
    try (Firn firn = main.connect()) {
      Run run = firn.flows().stop(id);
      main.print(run, () -> List.of(RunReports.headline(run)));
    }
    return 0;
  }
}
