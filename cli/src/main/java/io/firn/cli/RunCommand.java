package io.firn.cli;

import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import io.firn.core.settings.JsonText;
import io.firn.jobs.Firn;
import io.firn.jobs.Flows;
import java.io.IOException;
import java.nio.file.Files;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "run",
    description = "Start a job or a workflow, wait for it, and print its output.")
final class RunCommand implements Callable<Integer> {
  @ParentCommand private Main main;
  @Mixin private Waiter waiter;

  @Parameters(paramLabel = "NAME", description = "The job or the workflow.")
  private String name;

  @Option(
      names = "--input",
      paramLabel = "JSON",
      description = "Its input, or @FILE for a file that holds it. Default: {}.")
  private @Nullable String input;

  @Override
  public Integer call() throws IOException {
    Flows.Start request =
        new Flows.Start(
            name,
            Main.parse(
                input,
                text -> JsonText.parse(text.startsWith("@") ? read(text.substring(1)) : text),
                "--input"));
    try (Firn firn = main.connect()) {
      return waiter.finish(firn.flows().start(request), firn.flows(), main);
    }
  }

  private String read(String file) {
    try {
      return Files.readString(main.shell().folder().resolve(file)).replaceFirst("^\ufeff", "");
    } catch (IOException e) {
      throw new BadText(Words.quote(file) + " cannot be read", "name a JSON file in UTF-8");
    }
  }
}
