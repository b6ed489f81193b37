package io.firn.cli;

import io.firn.core.project.Project;
import io.firn.core.project.ProjectFolder;
import io.firn.jobs.AllLanguages;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that name a project. */
final class ProjectFlags {
  @Option(
      names = "--project",
      paramLabel = "DIR",
      description =
          "The project's folder. Default: the current one; serve applies only one that is named.")
  private @Nullable Path folder;

  @Option(
      names = "--vars",
      paramLabel = "FILE",
      description = "A YAML file of values for the project's variables.")
  private @Nullable Path vars;

  boolean isGiven() {
    return folder != null || vars != null;
  }

  Project read(Shell shell) {
    return ProjectFolder.read(
        folder == null ? shell.folder() : shell.folder().resolve(folder),
        vars == null ? null : shell.folder().resolve(vars),
        new AllLanguages());
  }
}
