package io.firn.workflow.states;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Strings;
import io.firn.core.ExactJson;
import io.firn.workflow.run.Backoff;
import io.firn.workflow.run.Failure;
import io.firn.workflow.run.Move;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

/** A state's Retry and Catch. */
record Recovery(List<Retrier> retriers, List<Catcher> catchers) {
  static final Recovery NONE = new Recovery(List.of(), List.of());

  private static final String ALL = "States.ALL";
  private static final int YEAR_SECONDS = 31_622_400;

  record Retrier(List<String> errors, int attempts, Backoff backoff) {}

  record Catcher(List<String> errors, Exit exit) {}

  static Recovery read(Fields state, Graph graph) {
    return new Recovery(
        handlers(
            state,
            "Retry",
            (retry, errors) ->
                new Retrier(
                    errors,
                    retry.read("MaxAttempts", Shape.COUNT).orElse(3),
                    new Backoff(
                        Duration.ofSeconds(retry.read("IntervalSeconds", Shape.COUNT).orElse(1)),
                        retry
                            .read(
                                "BackoffRate",
                                Shape.of(
                                    "a number from 1",
                                    value -> value.isNumber() && value.asDouble() >= 1,
                                    JsonNode::asDouble))
                            .orElse(2.0),
                        Duration.ofSeconds(
                            retry.read("MaxDelaySeconds", Shape.POSITIVE).orElse(YEAR_SECONDS)),
                        retry
                            .oneOf("JitterStrategy", "FULL", "NONE")
                            .filter("FULL"::equals)
                            .isPresent()))),
        handlers(
            state,
            "Catch",
            (catcher, errors) ->
                new Catcher(
                    errors,
                    Exit.read(
                        catcher,
                        graph.link(catcher.require("Next"), "Next"),
                        Exit.Takes.RESULT_PATH))));
  }

  /** Only the first retrier that matches counts, even when it is used up. */
  Optional<Move<Cursor>> retry(Visit visit, Failure failure) {
    for (int i = 0; i < retriers.size(); i++) {
      Retrier retrier = retriers.get(i);
      if (matches(retrier.errors, failure)) {
        List<Integer> used =
            new ArrayList<>(
                visit.cursor().retries().isEmpty()
                    ? Collections.nCopies(retriers.size(), 0)
                    : visit.cursor().retries());
        int retry = used.get(i) + 1;
        used.set(i, retry);
        return retry > retrier.attempts
            ? Optional.empty()
            : Optional.of(
                new Move.Sleep<>(
                    visit.cursor().with(Cursor.Phase.RETRYING, used, null),
                    visit.scene().now().plus(retrier.backoff.after(retry)),
                    "retry "
                        + retry
                        + " of "
                        + retrier.attempts
                        + " after "
                        + failure.error()
                        + " waits"));
      }
    }
    return Optional.empty();
  }

  Optional<Move<Cursor>> rescue(Visit visit, Failure failure) {
    JsonNode error = failure.addTo(ExactJson.object(), "Error", "Cause");
    return catchers.stream()
        .filter(catcher -> matches(catcher.errors, failure))
        .findFirst()
        .map(catcher -> catcher.exit.take(visit.catching(), error, visit.raw().withError(error)));
  }

  private static boolean matches(List<String> names, Failure failure) {
    String error = Strings.nullToEmpty(failure.error());
    boolean isOrdinary = !error.equals(Failure.DATA_LIMIT);
    return !error.equals(Failure.RUNTIME)
        && names.stream()
            .anyMatch(
                name ->
                    switch (name) {
                      case ALL -> isOrdinary;
                      case Failure.TASK_FAILED -> isOrdinary && !error.equals(Failure.TIMEOUT);
                      case "States.HeartbeatTimeout" -> failure.equals(Failure.HEARTBEAT_MISSED);
                      default -> name.equals(error);
                    });
  }

  private static <T> List<T> handlers(
      Fields state, String key, BiFunction<Fields, List<String>, T> reader) {
    List<Fields> all = state.objects(key);
    List<T> handlers = new ArrayList<>();
    for (Fields fields : all) {
      List<String> errors =
          fields
              .require("ErrorEquals")
              .read(
                  "ErrorEquals",
                  Shape.of(
                      "a list of error names",
                      value ->
                          value.isArray()
                              && !value.isEmpty()
                              && value.valueStream().allMatch(JsonNode::isTextual),
                      value -> value.valueStream().map(JsonNode::asText).toList()))
              .orElse(List.of());
      if (errors.contains(ALL) && (errors.size() > 1 || handlers.size() < all.size() - 1)) {
        fields.report(
            "ErrorEquals",
            ALL + " must stand alone, and last",
            "move it to an entry of its own at the end");
      }
      handlers.add(reader.apply(fields, errors));
      fields.done();
    }
    return handlers;
  }
}
