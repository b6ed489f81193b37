package io.firn.cli;

import io.firn.core.error.Words;
import io.firn.core.project.LoadOptions;
import io.firn.ingest.Replayed;
import io.firn.jobs.Firn;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
    name = "replay",
    description =
        "Load a table's rejects again, once the table or a rule is mended. Options that are given"
            + " override those of each load.")
final class ReplayCommand implements Callable<Integer> {
  @ParentCommand private Main main;
  @Spec private CommandSpec spec;

  @Parameters(paramLabel = "DB.TABLE", description = "The table, and not its rejects.")
  private String table;

  @Override
  public Integer call() throws IOException {
    OptionFlags.read(spec, LoadOptions.class);
    Replayed replayed;
    try (Firn firn = main.connect();
        ProgressLine progress = new ProgressLine(main)) {
      replayed =
          firn.replay(
              Main.tableName(table, "firn replay"),
              OptionFlags.given(spec, LoadOptions.class),
              progress);
    }
    replayed.problems().forEach(problem -> main.shell().err().println(problem.render()));
    main.print(
        replayed,
        () ->
            List.of(
                (replayed.resent() == 0
                        ? ""
                        : "Put "
                            + Words.count(replayed.resent(), "record")
                            + " through the stream again. ")
                    + "Loaded "
                    + Words.count(replayed.loaded(), "rejected row")
                    + " into "
                    + replayed.table()
                    + (replayed.snapshot() == null ? "" : ", snapshot " + replayed.snapshot())
                    + (replayed.superseded() == 0
                        ? ""
                        : "; " + replayed.superseded() + " superseded by newer rows")
                    + "; "
                    + replayed.stillRejected()
                    + " still in "
                    + replayed.table().rejects()
                    + (replayed.overwritten() == 0
                        ? ""
                        : ", of which "
                            + replayed.overwritten()
                            + " cannot be replayed, as their load was overwritten or its table"
                            + " dropped")
                    + "."));
    return replayed.problems().isEmpty() ? 0 : 1;
  }
}
