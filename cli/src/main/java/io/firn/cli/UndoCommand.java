package io.firn.cli;

import io.firn.core.error.Words;
import io.firn.ingest.Undone;
import io.firn.jobs.Firn;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "undo",
    description = "Take a load's rows out of its table, and leave later loads alone.")
final class UndoCommand implements Callable<Integer> {
  @ParentCommand private Main main;

  @Parameters(
      paramLabel = "LOAD",
      description = "The load's id, from its receipt or from firn.loads.")
  private long load;

  @Override
  public Integer call() throws IOException {
    Undone undone;
    try (Firn firn = main.connect();
        ProgressLine progress = new ProgressLine(main)) {
      undone = firn.undo(load, progress);
    }
    main.print(
        undone,
        () ->
            List.of(
                "Took load "
                    + undone.load()
                    + " ("
                    + undone.source()
                    + ") out of "
                    + undone.table()
                    + ": "
                    + Words.count(undone.rows(), "row")
                    + (undone.snapshot() == null ? "." : ", snapshot " + undone.snapshot() + ".")
                    + (undone.restored() ? " What it had replaced or deleted is back." : "")));
    return 0;
  }
}
