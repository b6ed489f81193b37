package io.firn.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.firn.core.Json;
import io.firn.core.project.Project;
import io.firn.core.settings.JsonSchema;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

@Command(name = "schema", description = "Print the JSON Schema of project files, for editors.")
final class SchemaCommand implements Callable<Integer> {
  @ParentCommand private Main main;

  @Override
  public Integer call() {
    main.shell().out().print(text());
    return 0;
  }

  static String text() {
    return Json.read(Json.write(JsonSchema.of(Project.class)), JsonNode.class).toPrettyString()
        + "\n";
  }
}
