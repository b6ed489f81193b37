package io.firn.jobs.live;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Suppliers;
import io.firn.core.Json;
import io.firn.core.project.Definitions;
import io.firn.core.project.JobDefinition;
import io.firn.core.project.Kind;
import io.firn.core.project.WorkflowDefinition;
import io.firn.core.state.StateDatabase;
import io.firn.workflow.run.Program;
import io.firn.workflow.run.Programs;
import io.firn.workflow.states.StateMachine;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/** Gives the live definitions, and reads them again only when told that they have changed. */
public final class LiveSource implements Supplier<Live>, Programs {
  private final StateDatabase state;
  private final AtomicReference<Supplier<Live>> current = new AtomicReference<>();

  public LiveSource(StateDatabase state) {
    this.state = state;
    changed();
  }

  @Override
  public Live get() {
    return requireNonNull(current.get()).get();
  }

  public void changed() {
    current.set(Suppliers.memoize(() -> new Live(state.read(Definitions::all))));
  }

  @Override
  public Program<?> compile(Kind kind, String body) {
    Definitions.Entry entry =
        new Definitions.Entry(kind, "", "", Json.read(body, JsonNode.class), 0);
    return kind == Kind.JOB
        ? new JobProgram(entry.as(JobDefinition.class).load())
        : new StateMachine(entry.as(WorkflowDefinition.class));
  }

  @Override
  public OptionalInt concurrency(String target) {
    Live live = get();
    return Optional.ofNullable(live.jobs.get(target))
        .map(JobDefinition::concurrency)
        .or(
            () ->
                Optional.ofNullable(live.workflows.get(target))
                    .map(WorkflowDefinition::concurrency))
        .map(limit -> OptionalInt.of(limit.runs()))
        .orElse(OptionalInt.empty());
  }
}
