package io.firn.workflow.states;

import io.firn.core.ExactJson;
import io.firn.workflow.run.FailureException;
import io.firn.workflow.run.Move;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Takes the first way whose condition holds. */
record ChoiceState(List<Way> ways, Exit otherwise) implements State.Behaviour {
  record Way(Predicate<Bindings> condition, Exit exit) {}

  static ChoiceState read(Fields fields, Graph graph) {
    Exit otherwise = Exit.read(fields, graph.link(fields, "Default"), Exit.Takes.OUTPUT_PATH);
    if (fields.require("Choices").node.path("Choices").equals(ExactJson.array())) {
      fields.report("Choices", "there is no choice", "add one");
    }
    List<Way> ways = new ArrayList<>();
    for (Fields choice : fields.objects("Choices")) {
      ways.add(
          new Way(
              ChoiceRules.read(choice),
              Exit.read(choice, graph.link(choice.require("Next"), "Next")).within(otherwise)));
      choice.done();
    }
    return new ChoiceState(ways, otherwise);
  }

  @Override
  public Move<Cursor> attempt(Visit visit) {
    Bindings bindings = visit.effective();
    Exit exit =
        ways.stream()
            .filter(way -> way.condition.test(bindings))
            .map(Way::exit)
            .findFirst()
            .orElse(otherwise);
    if (exit.next() == null) {
      throw new FailureException(
          "States.NoChoiceMatched", "No choice matches, and there is no Default.");
    }
    return exit.take(visit, bindings.data());
  }
}
