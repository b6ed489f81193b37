package io.firn.cli;

import com.google.common.collect.ImmutableMap;
import io.firn.core.error.Words;
import io.firn.core.project.Project;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParentCommand;

@Command(name = "validate", description = "Check a project's files, and list all their problems.")
final class ValidateCommand implements Callable<Integer> {
  @ParentCommand private Main main;
  @Mixin private ProjectFlags flags;

  @Override
  public Integer call() {
    Project project = flags.read(main.shell());
    main.print(
        ImmutableMap.of("project", project.name(), "problems", List.of()),
        () ->
            List.of(
                "The project "
                    + project.name()
                    + " is valid: "
                    + String.join(
                        ", ",
                        Words.count(project.stores().size(), "store"),
                        Words.count(project.tables().size(), "table"),
                        Words.count(project.jobs().size(), "job"),
                        Words.count(project.rules().size(), "rule"))
                    + "."));
    return 0;
  }
}
