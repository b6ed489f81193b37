package io.firn.workflow.states;

import com.fasterxml.jackson.databind.JsonNode;
import io.firn.workflow.run.Failure;
import io.firn.workflow.run.Move;
import java.time.Instant;
import java.util.Optional;

/** Pass, Wait, Succeed and Fail. */
final class SimpleStates {
  private record WaitState(Formulas.Value<Instant> until, Exit exit) implements State.Waiting {
    @Override
    public Move<Cursor> attempt(Visit visit) {
      return new Move.Sleep<>(
          visit.cursor().in(Cursor.Phase.ASLEEP), until.of(visit.effective()), "waiting");
    }
  }

  private SimpleStates() {}

  static State.Behaviour pass(Fields fields, Graph graph) {
    Optional<Formula> parameters =
        fields.jsonata ? Optional.empty() : Formulas.template(fields, "Parameters");
    Formula result =
        (fields.jsonata ? Optional.<JsonNode>empty() : fields.get("Result"))
            .<Formula>map(Formula.Constant::new)
            .or(() -> parameters)
            .orElse(Bindings::data);
    Exit exit =
        Exit.read(fields, graph.next(fields), Exit.Takes.RESULT_PATH, Exit.Takes.OUTPUT_PATH);
    return visit -> exit.take(visit, result.evaluate(visit.effective()));
  }

  static State.Behaviour waiting(Fields fields, Graph graph) {
    if (fields.jsonata) {
      fields.require("Seconds", "Timestamp");
    } else {
      fields.require("Seconds", "Timestamp", "SecondsPath", "TimestampPath");
    }
    Optional<Formulas.Value<Integer>> seconds = Formulas.value(fields, "Seconds", Shape.COUNT);
    return new WaitState(
        Formulas.value(fields, "Timestamp", Shape.TIME)
            .orElse(bindings -> bindings.now().plusSeconds(seconds.orElseThrow().of(bindings))),
        Exit.read(fields, graph.next(fields), Exit.Takes.OUTPUT_PATH));
  }

  static State.Behaviour succeed(Fields fields) {
    Exit exit = Exit.read(fields, null, Exit.Takes.OUTPUT_PATH);
    return visit -> exit.take(visit, visit.effective().data());
  }

  static State.Behaviour fail(Fields fields) {
    Optional<Formulas.Value<String>> error = Formulas.value(fields, "Error", Shape.TEXT);
    Optional<Formulas.Value<String>> cause = Formulas.value(fields, "Cause", Shape.TEXT);
    return visit ->
        visit.end(
            new Failure(
                error.map(value -> value.of(visit.raw())).orElse(null),
                cause.map(value -> value.of(visit.raw())).orElse(null)));
  }
}
