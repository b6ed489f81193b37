package io.firn.jobs;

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
import java.util.List;
import java.util.function.BiPredicate;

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
   * A warning for each name that a workflow calls and that is not defined. It may be by the time it
   * runs.
   */
  public static List<String> undefinedIn(
      Project project, BiPredicate<Kind, String> isDefinedElsewhere) {
    return project.workflows().entrySet().stream()
        .flatMap(
            workflow ->
                new StateMachine(workflow.getValue())
                    .references().stream()
                        .filter(
                            called ->
                                !project.of(called.kind()).containsKey(called.name())
                                    && !isDefinedElsewhere.test(called.kind(), called.name()))
                        .map(
                            called ->
                                "the workflow "
                                    + workflow.getKey()
                                    + " calls the "
                                    + called.kind().word()
                                    + " "
                                    + Words.quote(called.name())
                                    + ", which is not defined; "
                                    + Words.didYouMean(
                                        called.name(),
                                        project.of(called.kind()).keySet().stream()
                                            .map(String::valueOf)
                                            .toList(),
                                        "add it under '" + called.kind().section() + ":'")))
        .toList();
  }
}
