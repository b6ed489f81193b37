package io.firn.cli;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import io.firn.core.error.Words;
import io.firn.core.project.Kind;
import io.firn.core.project.Project;
import io.firn.jobs.AllLanguages;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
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
    List<String> warnings = AllLanguages.undefinedIn(project, (kind, name) -> false);
    main.print(
        ImmutableMap.of("project", project.name(), "problems", List.of(), "warnings", warnings),
        () ->
            Stream.concat(
                    Stream.of(
                        "The project "
                            + project.name()
                            + " is valid: "
                            + Arrays.stream(Kind.values())
                                .filter(kind -> !project.of(kind).isEmpty())
                                .map(kind -> Words.count(project.of(kind).size(), kind.word()))
                                .collect(joining(", "))
                            + "."),
                    Reports.warnings(warnings))
                .toList());
    return 0;
  }
}
