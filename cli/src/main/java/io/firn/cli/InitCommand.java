package io.firn.cli;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableMap;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(name = "init", description = "Write a small working project.")
final class InitCommand implements Callable<Integer> {
  @ParentCommand private Main main;

  @Option(
      names = "--project",
      paramLabel = "DIR",
      description = "The folder. Default: the current one.")
  private Path project = Path.of("");

  @Parameters(paramLabel = "DIR", arity = "0..1", description = "The same as --project.")
  private @Nullable Path named;

  @Override
  public Integer call() throws IOException {
    Path folder = main.shell().folder().resolve(requireNonNullElse(named, project)).normalize();
    List<String> files = Example.writeTo(folder);
    main.print(
        ImmutableMap.of("folder", folder.toString(), "files", files),
        () ->
            List.of(
                "Wrote " + String.join(", ", files) + " in " + folder + ". Next, in that folder:",
                "  firn serve --project .",
                "  cp " + Example.SAMPLE + " " + Example.INBOX + "/",
                "  firn runs",
                "  firn sql 'SELECT * FROM " + Example.TABLE + "'"));
    return 0;
  }
}
