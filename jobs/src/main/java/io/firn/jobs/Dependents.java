package io.firn.jobs;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import io.firn.core.TableName;
import io.firn.core.error.Code;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.core.project.Definitions;
import io.firn.core.project.Handle;
import io.firn.core.project.JobDefinition;
import io.firn.core.project.Kind;
import io.firn.core.project.Project;
import io.firn.core.project.RuleDefinition;
import io.firn.core.project.StreamDefinition;
import io.firn.core.project.WorkflowDefinition;
import io.firn.jobs.live.Live;
import io.firn.workflow.states.StateMachine;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the live definitions that need some which are to go. */
record Dependents(Live live) {
  /** Those that are being defined anew have been checked with their project. */
  List<Problem> of(Set<Handle> gone, Project redefined) {
    if (gone.isEmpty()) {
      return List.of();
    }
    return live.entries().stream()
        .map(Definitions.Entry::handle)
        .filter(user -> !gone.contains(user) && !redefined.has(user))
        .flatMap(
            user ->
                needs(user)
                    .filter(gone::contains)
                    .distinct()
                    .map(
                        needed ->
                            new Problem(
                                Code.CONFLICT,
                                needed.place(),
                                "the " + user.place() + " needs it",
                                "first change or delete that " + user.kind().word())))
        .toList();
  }

  /** A run keeps the definition that it started with, and so its needs. */
  Stream<String> ofOpenRuns(Set<Handle> gone, Predicate<String> hasOpenRun) {
    if (gone.isEmpty()) {
      return Stream.empty();
    }
    return live.workflows.entrySet().stream()
        .flatMap(
            workflow ->
                needs(workflow.getValue())
                    .filter(needed -> gone.contains(needed) && hasOpenRun.test(workflow.getKey()))
                    .distinct()
                    .map(
                        needed ->
                            "an open run of "
                                + workflow.getKey()
                                + " fails if it has yet to use the "
                                + needed.place()
                                + "; wait for it to end"));
  }

  /** What in a project would make a renamed table again, or wait for it in vain. */
  static List<Problem> onOldName(Project project, TableName old, TableName next) {
    if (project.tables().containsKey(old)) {
      return List.of();
    }
    return Streams.concat(
            Maps.filterValues(project.streams(), stream -> stream.into().contains(old))
                .keySet()
                .stream()
                .map(name -> "stream " + name),
            Maps.filterValues(project.jobs(), job -> job.work().tables().contains(old))
                .keySet()
                .stream()
                .map(name -> "job " + name),
            Maps.filterValues(project.rules(), rule -> old.equals(rule.table())).keySet().stream()
                .map(name -> "rule " + name))
        .map(
            user ->
                new Problem(
                    Code.CONFLICT,
                    Place.of(user),
                    "it names " + old + ", which is being renamed to " + next,
                    "give it the new name, or declare a new table of the old one"))
        .toList();
  }

  private Stream<Handle> needs(Handle user) {
    String name = user.name();
    return switch (user.kind()) {
      case PRINCIPAL, STORE, CONNECTION, FUNCTION, TABLE, TOPIC -> Stream.empty();
      case STREAM -> needs(requireNonNull(live.streams.get(name)));
      case JOB -> needs(requireNonNull(live.jobs.get(name)));
      case WORKFLOW -> needs(requireNonNull(live.workflows.get(name)));
      case RULE -> needs(live.rule(name).definition());
    };
  }

  private static Stream<Handle> needs(StreamDefinition stream) {
    return Stream.concat(
        stream.into().stream().map(Handle::of), named(Kind.FUNCTION, stream.function()));
  }

  private static Stream<Handle> needs(JobDefinition job) {
    return Stream.concat(
        job.work().uses().stream().map(use -> new Handle(use.kind(), use.name())),
        named(Kind.PRINCIPAL, job.runAs()));
  }

  private static Stream<Handle> needs(WorkflowDefinition workflow) {
    return Stream.concat(
        workflow.isGraph()
            ? workflow.graph().values().stream()
                .map(step -> new Handle(step.target().kind(), step.target().name()))
            : new StateMachine(workflow)
                .references().stream().map(used -> new Handle(used.kind(), used.name())),
        named(Kind.PRINCIPAL, workflow.runAs()));
  }

  private static Stream<Handle> needs(RuleDefinition rule) {
    return Streams.concat(
        Kind.TARGETS.stream().map(kind -> new Handle(kind, rule.start())),
        Stream.ofNullable(rule.files()).map(files -> new Handle(Kind.STORE, files.store())),
        Stream.ofNullable(rule.table()).map(Handle::of));
  }

  private static Stream<Handle> named(Kind kind, @Nullable String name) {
    return Stream.ofNullable(name).map(given -> new Handle(kind, given));
  }
}
