package io.firn.jobs;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Streams;
import io.firn.core.Json;
import io.firn.core.TableName;
import io.firn.core.error.BadText;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.core.error.Words;
import io.firn.core.project.Handle;
import io.firn.core.project.JobDefinition;
import io.firn.core.project.Keying;
import io.firn.core.project.Kind;
import io.firn.core.project.LoadOptions;
import io.firn.core.project.Ownership;
import io.firn.core.project.Plan;
import io.firn.core.project.Plan.Action;
import io.firn.core.project.Plan.Change;
import io.firn.core.project.Plan.Detail;
import io.firn.core.project.Project;
import io.firn.core.project.TableDefinition;
import io.firn.core.settings.Settings;
import io.firn.core.state.StateDatabase;
import io.firn.ingest.stream.StreamStatus;
import io.firn.ingest.stream.Streamer;
import io.firn.jobs.live.Live;
import io.firn.jobs.topic.Courier;
import io.firn.lake.Lake;
import io.firn.workflow.run.Runs;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Compares a project with what is live. */
record Planner(Lake lake, StateDatabase state, Streamer streamer, Supplier<Settings> settings) {
  private static final int ID_LENGTH = 16;

  /** The changes, or every reason why they cannot be made. */
  Proposal plan(Intent intent, Live live) {
    Project project = intent.wanted();
    Comparison found =
        new Comparison(
            lake, live, intent, state.read(sql -> Ownership.takenFrom(sql, intent.owner())));
    for (Kind kind : Kind.values()) {
      if (kind == Kind.TABLE) {
        project.tables().forEach(found::defineTable);
      } else {
        project
            .of(kind)
            .forEach(
                (name, definition) ->
                    found.define(
                        new Handle(kind, name.toString()), Json.MAPPER.valueToTree(definition)));
      }
    }
    intent.removed().forEach(found::remove);
    checkKeys(project, found.problems);
    Set<Handle> deleted =
        found.changes.stream()
            .filter(change -> change.action() == Action.DELETE)
            .map(Change::handle)
            .collect(toSet());
    Plan plan =
        new Plan(
            found.grounds.hash().toString().substring(0, ID_LENGTH),
            intent.isWhole() ? project.name() : intent.owner(),
            found.changes.stream()
                .map(
                    change ->
                        change.kind() == Kind.STREAM && change.action() == Action.DELETE
                            ? withRecords(change, deleted)
                            : change)
                .toList(),
            warnings(project, live, deleted));
    Proposal proposal = new Proposal(plan, found.stored, found.moves, found.taken);
    found.problems.addAll(new Dependents(live).of(proposal.gone(), project));
    found.moves.forEach(
        (from, to) -> found.problems.addAll(Dependents.onOldName(project, from, to)));
    if (!found.problems.isEmpty()) {
      throw new FirnException(found.problems);
    }
    return proposal;
  }

  /** A stream delivers its records before it goes, which saves none if their table goes too. */
  private Change withRecords(Change deletion, Set<Handle> deleted) {
    StreamStatus stream = streamer.status(deletion.name());
    if (stream.lag() == 0) {
      return deletion;
    }
    String records = Words.count(stream.lag(), "record") + " not yet delivered";
    boolean goesToo = stream.into().stream().map(Handle::of).anyMatch(deleted::contains);
    return new Change(
        Action.DELETE,
        Kind.STREAM,
        deletion.name(),
        List.of(
            goesToo
                ? new Detail(Action.DELETE, records, deletion.handle().toString())
                : new Detail(Action.UPDATE, records + ", which it delivers first", null)),
        List.of());
  }

  /** Checks upserts into the tables that are not the project's, which 'validate' cannot see. */
  private void checkKeys(Project project, List<Problem> problems) {
    JobDefinition.loadsAmong(project.jobs())
        .forEach(
            (name, job) ->
                checkKey(
                        project,
                        "job " + name,
                        job.into(),
                        job.options(),
                        table -> Keying.of(table, job.options()))
                    .ifPresent(problems::add));
    project
        .streams()
        .forEach(
            (name, stream) ->
                stream
                    .into()
                    .forEach(
                        into ->
                            checkKey(
                                    project,
                                    "stream " + name,
                                    into,
                                    stream.loadOptions(into),
                                    table -> stream.checkKeying(into, table))
                                .ifPresent(problems::add)));
  }

  private Optional<Problem> checkKey(
      Project project,
      String writer,
      TableName into,
      LoadOptions options,
      Consumer<TableDefinition> check) {
    if (!options.upserts() || project.tables().containsKey(into)) {
      return Optional.empty();
    }
    Optional<TableDefinition> table = lake.find(into).map(found -> found.layout().definition());
    try {
      if (table.isPresent() || options.key().isEmpty()) {
        check.accept(table.orElseGet(TableDefinition::empty));
      }
      table.ifPresent(found -> Keying.checkAgrees(found, options.key()));
      return Optional.empty();
    } catch (BadText e) {
      return Optional.of(e.at(Code.BAD_DEFINITION, Place.of(writer)));
    }
  }

  private List<String> warnings(Project project, Live live, Set<Handle> deleted) {
    boolean hasSmtp = settings.get().smtpUrl() != null;
    return Streams.concat(
            new Dependents(live)
                .ofOpenRuns(deleted, name -> state.read(sql -> Runs.hasOpen(sql, name))),
            project.topics().entrySet().stream()
                .filter(topic -> !hasSmtp && !topic.getValue().email().isEmpty())
                .map(
                    topic ->
                        "mail for the topic "
                            + topic.getKey()
                            + " will wait, and shows in 'firn runs ID': "
                            + Courier.NO_SMTP),
            AllLanguages.undefinedIn(
                project,
                (kind, name) ->
                    live.entry(kind, name).isPresent() && !deleted.contains(new Handle(kind, name)))
                .stream())
        .toList();
  }
}
