package io.firn.workflow.states;

import static java.util.Objects.requireNonNull;

import io.firn.core.ExactJson;
import io.firn.workflow.run.Move;
import io.firn.workflow.run.Payload;
import java.util.List;

/** Runs each of its branches on the same input. */
record ParallelState(List<String> starts, Formula arguments, Exit exit) implements State.Forking {
  static ParallelState read(Fields fields, Graph graph) {
    if (fields.require("Branches").node.path("Branches").equals(ExactJson.array())) {
      fields.report("Branches", "there is no branch", "add one");
    }
    return new ParallelState(
        fields.objects("Branches").stream().map(branch -> Graph.read(branch, graph.whole)).toList(),
        TaskState.arguments(fields),
        Exit.read(fields, graph.next(fields), Exit.Takes.values()));
  }

  @Override
  public Move<Cursor> attempt(Visit visit) {
    Payload shared = visit.cursor().input().orOf(arguments.evaluate(visit.effective()));
    visit.record("Started", ExactJson.object());
    return new Move.Fork<>(
        visit.cursor().with(Cursor.Phase.FORKED, visit.cursor().retries(), shared),
        new Move.Branches(starts.size(), starts.size(), 0, false));
  }

  @Override
  public Cursor branch(Visit visit) {
    return Cursor.at(
        starts.get(visit.scene().index()),
        Cursor.Phase.ARRIVING,
        requireNonNull(visit.cursor().items()));
  }
}
