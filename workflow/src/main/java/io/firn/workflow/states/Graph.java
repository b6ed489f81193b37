package io.firn.workflow.states;

import com.google.common.base.Strings;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.Multimap;
import com.google.common.collect.Multimaps;
import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the states of a machine or of one branch, and checks the ways between them. */
final class Graph {
  /**
   * What the graphs of one definition share.
   *
   * @param hopeful the states from which a branch can still succeed
   */
  record Whole(
      boolean jsonata,
      boolean express,
      Map<String, State> states,
      Set<String> hopeful,
      List<StateMachine.Reference> references) {}

  final Whole whole;

  private final Set<String> names;
  private final Multimap<String, String> links = HashMultimap.create();
  private final Set<String> successes = new HashSet<>();
  private String current = "";
  private boolean hasFail;
  private boolean broken;

  private Graph(Whole whole, List<String> names) {
    this.whole = whole;
    this.names = new LinkedHashSet<>(names);
  }

  /** Adds the states to the whole, and gives the first one's name. */
  static String read(Fields fields, Whole whole) {
    Optional<Fields> states = fields.require("StartAt").require("States").object("States");
    Graph graph =
        new Graph(
            whole, fields.node.path("States").propertyStream().map(Map.Entry::getKey).toList());
    String start = states.isEmpty() ? null : graph.link(fields, "StartAt");
    states.ifPresent(
        all -> {
          graph.names.forEach(name -> graph.add(name, all));
          if (start != null) {
            graph.checkWays(all);
          }
        });
    fields.done();
    return Strings.nullToEmpty(start);
  }

  /** The state that a key leads to. */
  @Nullable String link(Fields fields, String key) {
    return fields
        .read(
            key,
            value -> {
              String target = Shape.TEXT.require(value);
              if (!names.contains(target)) {
                broken = true;
                throw new BadText(
                    "there is no state " + Words.quote(target) + " beside this one",
                    Words.didYouMean(target, names, "name one of " + Words.quoteAll(names)));
              }
              links.put(current, target);
              return target;
            })
        .orElse(null);
  }

  /** Reads Next or End. */
  @Nullable String next(Fields fields) {
    boolean ends = fields.read("End", Shape.TRUTH).orElse(false);
    if (ends == fields.has("Next")) {
      fields.report(
          fields.at,
          ends ? "the state has both Next and End" : "the state has neither Next nor End",
          "give it either a Next state or \"End\": true");
      broken = true;
    }
    if (ends) {
      successes.add(current);
    }
    return link(fields, "Next");
  }

  private void add(String name, Fields all) {
    current = name;
    Fields fields = all.object(name).orElseThrow().inLanguage(whole.jsonata);
    Optional<String> type =
        fields
            .require("Type")
            .oneOf("Type", "Task", "Choice", "Wait", "Pass", "Parallel", "Map", "Succeed", "Fail");
    broken |= type.isEmpty();
    if (type.isPresent() && whole.states.put(name, state(type.get(), fields)) != null) {
      fields.report(
          fields.at,
          "another state is named " + Words.quote(name),
          "rename one; names count across all branches");
    }
    if (name.isEmpty() || name.length() > 80) {
      fields.report(
          fields.at,
          "a state's name has " + Words.count(name.length(), "character"),
          "give it from 1 to 80");
    }
  }

  private State state(String type, Fields fields) {
    hasFail |= type.equals("Fail");
    if (type.equals("Succeed")) {
      successes.add(current);
    }
    State.Behaviour behaviour =
        switch (type) {
          case "Task" -> TaskState.read(fields, this);
          case "Choice" -> ChoiceState.read(fields, this);
          case "Wait" -> SimpleStates.waiting(fields, this);
          case "Pass" -> SimpleStates.pass(fields, this);
          case "Parallel" -> ParallelState.read(fields, this);
          case "Map" -> MapState.read(fields, this);
          case "Succeed" -> SimpleStates.succeed(fields);
          default -> SimpleStates.fail(fields);
        };
    State state =
        new State(
            type,
            type.equals("Fail") ? Bindings::data : Formulas.filter(fields, "InputPath"),
            behaviour,
            type.matches("Task|Parallel|Map") ? Recovery.read(fields, this) : Recovery.NONE);
    fields.done();
    return state;
  }

  /** A broken link would make these only echoes of itself. */
  private void checkWays(Fields all) {
    Set<String> reached = reach(Set.of(""), links);
    whole.hopeful.addAll(reach(successes, Multimaps.invertFrom(links, HashMultimap.create())));
    names.stream()
        .filter(name -> !broken && !reached.contains(name))
        .forEach(
            name ->
                all.report(
                    name,
                    "nothing leads to the state " + Words.quote(name),
                    "name it in a Next, or remove it"));
    if (!hasFail && successes.isEmpty() && !broken) {
      all.report(all.at, "no state ends the run", "add a Succeed or Fail state, or \"End\": true");
    }
  }

  private static Set<String> reach(Set<String> starts, Multimap<String, String> ways) {
    Set<String> reached = new HashSet<>(starts);
    for (Deque<String> open = new ArrayDeque<>(starts); !open.isEmpty(); ) {
      ways.get(open.pop()).stream().filter(reached::add).forEach(open::push);
    }
    return reached;
  }
}
