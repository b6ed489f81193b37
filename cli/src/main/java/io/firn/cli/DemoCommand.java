package io.firn.cli;

import io.firn.core.Progress;
import io.firn.core.error.FirnException;
import io.firn.core.error.Problem;
import io.firn.core.project.ProjectFolder;
import io.firn.core.state.Home;
import io.firn.core.state.Scratch;
import io.firn.ingest.Receipt;
import io.firn.ingest.watch.RuleWatcher;
import io.firn.server.AdminKey;
import io.firn.server.RemoteFirn;
import io.firn.server.Server;
import io.firn.sql.quality.Quality;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.URI;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "demo",
    description =
        "Run the example project in a temporary folder, from a dropped file to a query's result.")
final class DemoCommand implements Callable<Integer> {
  private static final String QUERY =
      "SELECT region, count(*) AS orders, sum(total_amount) AS total FROM "
          + Example.TABLE
          + " GROUP BY region ORDER BY total DESC";

  @ParentCommand private Main main;

  @Option(names = "--serve", description = "Keep serving afterwards, until stopped.")
  private boolean serve;

  @Override
  public Integer call() throws IOException {
    PrintWriter err = main.shell().err();
    Optional<StopSignal> stop = serve ? Optional.of(new StopSignal()) : Optional.empty();
    try (Scratch.Folder folder =
        new Scratch.Folder(Files.createTempDirectory("firn-demo").toRealPath())) {
      Example.writeTo(folder.path());
      Home home = Home.create(folder.path().resolve(".firn"));
      try (Server server = new Server(home, main.seams())) {
        err.println("1. Apply the example project in " + folder.path());
        server
            .firn()
            .apply(
                ProjectFolder.read(folder.path(), null, Quality::verify), List.of(), Progress.NONE)
            .plan()
            .changes()
            .forEach(change -> err.println("   + " + change.kind().word() + " " + change.name()));
        FirstLoad first =
            new FirstLoad(new RuleLog(err, main.seams().clock()), new CompletableFuture<>());
        URI address = server.start(0, first);

        err.println(
            "2. Drop " + Example.SAMPLE + " into " + Example.INBOX + "/, where a rule sees it");
        Files.move(
            folder.path().resolve(Example.SAMPLE),
            folder.path().resolve(Example.INBOX).resolve("orders.csv"));
        err.println("   " + Reports.summary(first.receipt.join()));

        err.println("3. " + QUERY);
        ResultPrinter printer =
            new ResultPrinter(
                main.wantsJson() ? ResultPrinter.Format.JSON : ResultPrinter.Format.TABLE,
                main.shell().out());
        new RemoteFirn(address, AdminKey.read(home).token()).query(QUERY, printer);
        printer.finishPage();

        err.println(
            serve
                ? "Still serving at "
                    + address
                    + ". Drop more files, and look with: firn status --home "
                    + home.root()
                : "Next: 'firn load FILE --into db.table' loads a file of your own, and 'firn init'"
                    + " starts a project.");
        stop.ifPresent(StopSignal::await);
      }
    }
    return 0;
  }

  /** Hands the first load to the demo, and logs later ones. */
  private record FirstLoad(RuleLog later, CompletableFuture<Receipt> receipt)
      implements RuleWatcher.Listener {
    @Override
    public void loaded(String rule, Receipt loaded) {
      if (!(loaded.problems().isEmpty()
          ? receipt.complete(loaded)
          : receipt.completeExceptionally(new FirnException(loaded.problems())))) {
        later.loaded(rule, loaded);
      }
    }

    @Override
    public void troubled(String rule, Problem problem) {
      if (!receipt.completeExceptionally(problem.toException())) {
        later.troubled(rule, problem);
      }
    }
  }
}
