package io.firn.core.project;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import io.firn.core.TableName;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.core.quality.CheckCompiler;
import io.firn.core.settings.Binder;
import io.firn.core.settings.Setting;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A project's definitions, or the part of them that one of its files holds. */
public record Project(
    @Setting("The project's name, which owns its definitions. One of its files gives it.")
        @Nullable String project,
    @Setting("Values for ${var:NAME}.") Map<String, String> vars,
    @Setting("Places where files arrive.") Map<String, StoreDefinition> stores,
    @Setting("Iceberg tables, each named DATABASE.TABLE.") Map<TableName, TableDefinition> tables,
    @Setting("Work that rules can start.") Map<String, JobDefinition> jobs,
    @Setting("What starts a job.") Map<String, RuleDefinition> rules) {

  public String name() {
    return requireNonNull(project, "a checked project has a name");
  }

  /** Reads and checks a whole project that came as JSON. */
  public static Project fromJson(JsonNode tree, CheckCompiler compiler) {
    Function<JsonPointer, Place> places = at -> Place.of("project" + at);
    Project project = Binder.bind(tree, Project.class, places);
    List<Problem> problems = ProjectChecks.check(project, tree, places, compiler);
    if (!problems.isEmpty()) {
      throw new FirnException(problems);
    }
    return project;
  }
}
