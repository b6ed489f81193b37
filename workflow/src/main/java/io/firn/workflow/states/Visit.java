package io.firn.workflow.states;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.firn.core.Arns;
import io.firn.core.ExactJson;
import io.firn.workflow.run.Ending;
import io.firn.workflow.run.Move;
import io.firn.workflow.run.Payload;
import io.firn.workflow.run.Run;
import io.firn.workflow.run.Scene;
import io.firn.workflow.run.Success;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One strand's stay in one state. */
record Visit(State state, Cursor cursor, Scene<Cursor> scene, StateMachine machine) {
  private static final DateTimeFormatter MILLISECONDS =
      new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);

  Visit at(Cursor other) {
    return new Visit(state, other, scene, machine);
  }

  /**
   * This visit, about to have its error caught. One that comes while an earlier is being reported
   * does not take its place.
   */
  Visit catching() {
    return cursor.caught() == null ? at(cursor.withCaught(cursor.again())) : this;
  }

  /** What formulas see of the state's raw input. */
  Bindings raw() {
    return new Bindings(
        cursor.input().tree(), this::context, this::variable, scene.now(), null, null);
  }

  /** What formulas see after InputPath. */
  Bindings effective() {
    Bindings raw = raw();
    return raw.on(state.input().evaluate(raw));
  }

  /** Adds an entry such as MapStateStarted to the history. */
  long record(String what, ObjectNode details) {
    return scene.record(state.type() + "State" + what, details);
  }

  Move<Cursor> leave(@Nullable String next, JsonNode result, ObjectNode assigned) {
    Payload output = cursor.input().orOf(result);
    Payload variables = cursor.variables();
    ObjectNode details =
        ExactJson.object().put("name", cursor.state()).put("output", output.text());
    if (!assigned.isEmpty()) {
      variables =
          Payload.of(
              ExactJson.object()
                  .<ObjectNode>setAll((ObjectNode) variables.tree())
                  .setAll(assigned));
      assigned.forEachEntry(
          (name, value) ->
              details.withObjectProperty("assignedVariables").put(name, value.toString()));
    }
    record("Exited", details);
    return next == null
        ? end(new Success(output))
        : new Move.Go<>(cursor.onTo(next, output, variables));
  }

  Move<Cursor> end(Ending ending) {
    recordIteration(ending instanceof Success ? "Succeeded" : "Failed");
    return new Move.End<>(ending);
  }

  /** Adds an entry about this strand, if it is an iteration of a Map state. */
  void recordIteration(String what) {
    scene.forks().stream()
        .limit(1)
        .filter(fork -> machine.state(fork).behaviour() instanceof MapState)
        .forEach(
            fork ->
                scene.record(
                    "MapIteration" + what,
                    ExactJson.object().put("name", fork.state()).put("index", scene.index())));
  }

  int retryCount() {
    return cursor.retries().stream().mapToInt(Integer::intValue).sum();
  }

  private Optional<JsonNode> variable(String name) {
    return Stream.concat(Stream.of(cursor), scene.forks().stream())
        .map(scope -> scope.variables().tree().get(name))
        .filter(Objects::nonNull)
        .findFirst();
  }

  private ObjectNode context() {
    Run run = scene.run();
    ObjectNode context = ExactJson.object();
    ObjectNode execution =
        context
            .putObject("Execution")
            .put("Id", Arns.ofExecution(run.target(), run.name()))
            .put("Name", run.name())
            .put("RoleArn", machine.roleArn())
            .put("StartTime", time(run.startedAtMillis()))
            .put("RedriveCount", run.retries())
            .set("Input", scene.input().tree());
    Optional.ofNullable(run.retriedAtMillis())
        .ifPresent(millis -> execution.put("RedriveTime", time(millis)));
    context
        .putObject("State")
        .put("Name", cursor.state())
        .put("EnteredTime", time(cursor.enteredAtMillis()))
        .put("RetryCount", retryCount());
    context
        .putObject("StateMachine")
        .put("Id", Arns.ofStateMachine(run.target()))
        .put("Name", run.target());
    return context;
  }

  private static String time(long millis) {
    return MILLISECONDS.format(Instant.ofEpochMilli(millis));
  }
}
