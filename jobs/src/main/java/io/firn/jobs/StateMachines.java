package io.firn.jobs;

import io.firn.core.Json;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.project.Definitions;
import io.firn.core.project.Kind;
import io.firn.core.project.WorkflowDefinition;
import io.firn.core.state.Home;
import io.firn.core.state.Lock;
import io.firn.core.state.StateDatabase;
import io.firn.core.state.Statements;
import io.firn.jobs.live.Live;
import io.firn.workflow.run.Failure;
import io.firn.workflow.run.RunStatus;
import io.firn.workflow.run.Runs;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** The workflows that Step Functions' API makes. Those of a project are the project's to change. */
public record StateMachines(Home home, StateDatabase state, InstantSource clock) {
  private static final String OWNER = "API";

  /** Making one that is there already, just as it is, changes nothing. */
  public Definitions.Entry create(String name, WorkflowDefinition workflow) {
    Definitions.Entry wanted =
        new Definitions.Entry(
            Kind.WORKFLOW, name, OWNER, Json.MAPPER.valueToTree(workflow), clock.millis());
    return change(
        sql -> {
          Definitions.Entry taken =
              Kind.TARGETS.stream()
                  .flatMap(kind -> Definitions.find(sql, kind, name).stream())
                  .findFirst()
                  .orElse(wanted);
          if (!taken.owner().equals(OWNER) || !taken.body().equals(wanted.body())) {
            throw new FirnException(
                Code.CONFLICT,
                Place.of(name),
                "the " + taken.owner() + " has a " + taken.kind().word() + " of this name",
                "choose another, or update that one");
          }
          Definitions.put(sql, taken);
          return taken;
        });
  }

  public void update(String name, UnaryOperator<WorkflowDefinition> edit) {
    change(
        sql -> {
          Definitions.Entry old =
              owned(sql, name).orElseThrow(() -> Live.missing("workflow", name, List.of()));
          Definitions.put(
              sql,
              new Definitions.Entry(
                  Kind.WORKFLOW,
                  name,
                  OWNER,
                  Json.MAPPER.valueToTree(edit.apply(old.as(WorkflowDefinition.class))),
                  old.createdAtMillis()));
          return old;
        });
  }

  /** Stops its runs too, as Step Functions does. */
  public void delete(String name) {
    change(
        sql -> {
          if (owned(sql, name).isPresent()) {
            Definitions.remove(sql, Kind.WORKFLOW, name);
            Runs.list(
                    sql,
                    new Runs.Filter(
                        name,
                        Set.of(RunStatus.QUEUED, RunStatus.RUNNING),
                        Long.MIN_VALUE,
                        true,
                        Long.MAX_VALUE,
                        Integer.MAX_VALUE))
                .forEach(
                    run ->
                        Runs.requestStop(
                            sql, run.id(), new Failure(null, "Its state machine was deleted.")));
          }
          return name;
        });
  }

  private static Optional<Definitions.Entry> owned(Statements sql, String name) {
    Optional<Definitions.Entry> found = Definitions.find(sql, Kind.WORKFLOW, name);
    if (found.isPresent() && !found.get().owner().equals(OWNER)) {
      throw new FirnException(
          Code.NOT_AUTHORIZED,
          Place.of(name),
          "it belongs to the " + found.get().owner(),
          "change it there, and run 'firn apply'");
    }
    return found;
  }

  private <T> T change(Function<Statements, T> work) {
    try (Lock unused = Lock.take(home.lock("apply"), () -> {})) {
      return state.transact(work);
    }
  }
}
