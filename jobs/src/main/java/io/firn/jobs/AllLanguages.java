package io.firn.jobs;

import com.fasterxml.jackson.databind.JsonNode;
import io.firn.core.error.Words;
import io.firn.core.project.Kind;
import io.firn.core.project.Languages;
import io.firn.core.project.Project;
import io.firn.core.project.RuleDefinition;
import io.firn.core.project.TableDefinition;
import io.firn.core.project.WorkflowDefinition;
import io.firn.core.quality.Check;
import io.firn.sql.quality.Quality;
import io.firn.workflow.rule.Trigger;
import io.firn.workflow.states.StateMachine;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/** Checks quality rules, patterns, schedules and state machines with the code that runs them. */
public record AllLanguages() implements Languages {
  @Override
  public void verify(Check check, TableDefinition table) {
    Quality.verify(check, table);
  }

  @Override
  public void verify(RuleDefinition rule) {
    Trigger.of("", rule);
  }

  @Override
  public List<Flaw> flaws(WorkflowDefinition workflow) {
    return new StateMachine(workflow).flaws();
  }

  /**
   * A warning for each name that a workflow or a rule uses and that is not defined. It may be by
   * the time it is needed.
   */
  public static List<String> undefinedIn(
      Project project, BiPredicate<Kind, String> isDefinedElsewhere) {
    Map<String, List<StateMachine.Reference>> uses = new LinkedHashMap<>();
    project
        .workflows()
        .forEach(
            (name, workflow) ->
                uses.put(
                    "the workflow " + name + " calls", new StateMachine(workflow).references()));
    project
        .rules()
        .forEach(
            (name, rule) -> uses.put("the rule " + name + " watches", watchedBy(rule).toList()));
    List<String> warnings = new ArrayList<>();
    uses.forEach(
        (user, references) ->
            references.forEach(
                used -> {
                  List<String> known =
                      Stream.concat(
                              project.of(used.kind()).keySet().stream(),
                              project.jobs().values().stream()
                                  .filter(job -> used.kind() == Kind.TABLE)
                                  .map(job -> job.load().into()))
                          .map(String::valueOf)
                          .toList();
                  if (!known.contains(used.name())
                      && !isDefinedElsewhere.test(used.kind(), used.name())) {
                    warnings.add(
                        user
                            + " the "
                            + used.kind().word()
                            + " "
                            + Words.quote(used.name())
                            + ", which is not defined; "
                            + Words.didYouMean(
                                used.name(),
                                known,
                                "add it under '" + used.kind().section() + ":'"));
                  }
                }));
    return warnings;
  }

  private static Stream<StateMachine.Reference> watchedBy(RuleDefinition rule) {
    return Stream.concat(
        Stream.ofNullable(rule.table())
            .map(table -> new StateMachine.Reference(Kind.TABLE, table.toString())),
        Stream.ofNullable(rule.pattern())
            .flatMap(pattern -> pattern.tree().at("/detail/bucket/name").valueStream())
            .filter(JsonNode::isTextual)
            .map(bucket -> new StateMachine.Reference(Kind.STORE, bucket.asText())));
  }
}
