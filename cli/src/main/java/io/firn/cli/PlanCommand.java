package io.firn.cli;

import io.firn.core.project.Plan;
import io.firn.core.project.Project;
import io.firn.jobs.Firn;
import io.firn.server.RemoteFirn;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParentCommand;

@Command(name = "plan", description = "Show what applying a project would change.")
final class PlanCommand implements Callable<Integer> {
  @ParentCommand private Main main;
  @Mixin private ProjectFlags flags;

  @Override
  public Integer call() throws IOException {
    Project project = flags.read(main.shell());
    try (Firn firn = main.connect()) {
      Plan plan = firn.plan(project);
      main.print(plan, () -> describe(plan, project, firn, main));
    }
    return 0;
  }

  /** A plan, with what it was made from and where it would be applied. */
  static List<String> describe(Plan plan, Project project, Firn firn, Main main) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "Project "
            + project.name()
            + ", "
            + (firn instanceof RemoteFirn server
                ? "on the server at " + server.address()
                : "in the home " + main.homeFolder()));
    project.vars().forEach((name, value) -> lines.add("  var " + name + " = " + value));
    lines.addAll(Reports.plan(plan));
    return lines;
  }
}
