package io.firn.jobs;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.firn.core.ExactJson;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Words;
import io.firn.core.event.Events;
import io.firn.core.project.StoreDefinition;
import io.firn.core.state.Disk;
import io.firn.core.state.StateDatabase;
import io.firn.core.store.ObjectPath;
import io.firn.core.store.Storage;
import io.firn.ingest.files.FileFinder;
import io.firn.ingest.files.Stamp;
import io.firn.ingest.watch.Arrivals;
import io.firn.ingest.watch.Inbox;
import io.firn.jobs.live.Live;
import io.firn.jobs.live.Notice;
import io.firn.jobs.live.StoreKey;
import io.firn.jobs.live.Watch;
import io.firn.lake.Grounds;
import io.firn.workflow.rule.Firings;
import io.firn.workflow.rule.Router;
import io.firn.workflow.rule.RuleState;
import io.firn.workflow.rule.Trigger;
import io.firn.workflow.run.Runs;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Says what each rule made of a file or an event. What did not match is judged by the rules as they
 * are now.
 */
record Explainer(
    Grounds grounds, StateDatabase state, Live live, Function<Trigger, Status.Rule> statusOf) {
  Flows.Explanation explain(String subject) {
    Optional<Events.Stored> event = state.read(sql -> Events.find(sql, subject));
    if (event.isPresent()) {
      JsonNode body = ExactJson.parse(event.get().body());
      Optional<ObjectPath> hinted =
          Notice.ofEvent(body, live).filter(unused -> !event.get().addressed());
      if (hinted.isPresent()) {
        return ofFile(hinted.get().pinned());
      }
      return event.get().addressed() && body.get("source").asText().equals("aws.s3")
          ? ofFile(
              resolve(
                  body.at("/detail/bucket/name").asText()
                      + "/"
                      + body.at("/detail/object/key").asText()))
          : ofEvent(event.get(), body);
    }
    return ofFile(resolve(subject));
  }

  private Flows.Explanation ofEvent(Events.Stored event, JsonNode body) {
    Map<String, RuleState> states = state.read(RuleState::all);
    boolean isRouted = state.read(Router::position) >= event.number();
    return verdicts(
        "the event " + event.id() + ", " + body.get("detail-type").asText(),
        state.read(sql -> Firings.ofEvent(sql, event.id())),
        rule -> {
          if (rule.pattern().isEmpty() || event.addressed()) {
            return no(
                rule,
                event.addressed()
                    ? "the event is another rule's own"
                    : "it goes by "
                        + (rule.schedule().isPresent() ? "a schedule" : "files")
                        + ", not by events");
          }
          return rule.pattern()
              .get()
              .mismatch(body)
              .map(why -> no(rule, why))
              .orElseGet(
                  () ->
                      event.number() <= requireNonNull(states.get(rule.name())).afterEvent()
                              || isRouted
                          ? no(rule, "it matches now, but was applied after the event")
                          : yes(rule.name(), "it starts once a server has seen the event"));
        });
  }

  private Flows.Explanation ofFile(Path file) {
    if (grounds.reserved().test(file)) {
      throw new FirnException(List.of(Grounds.refusal(Place.of(file))));
    }
    List<Firings.Firing> firings = state.read(sql -> Firings.ofFile(sql, file.toString()));
    Optional<Stamp> stamp = Stamp.of(file);
    if (stamp.isEmpty() && firings.isEmpty()) {
      throw unknown(file.toString());
    }

    return verdicts(
        "the file " + file,
        firings,
        rule ->
            Watch.of(rule, live, grounds).stream()
                .filter(watch -> stamp.filter(version -> watch.covers(file, version)).isPresent())
                .findFirst()
                .map(watch -> yes(rule.name(), whyNotYet(watch, file)))
                .orElseGet(
                    () ->
                        no(
                            rule,
                            stamp
                                .map(version -> whyNot(rule, file, version))
                                .orElse("the file is no longer there"))));
  }

  private String whyNotYet(Watch watch, Path file) {
    Trigger rule = watch.rule();
    return statusOf.apply(rule).waiting().stream()
        .filter(waiting -> waiting.file().equals(file.toString()))
        .map(Status.Waiting::reason)
        .findFirst()
        .orElseGet(
            () ->
                new Arrivals(state, live.storage).predating(rule.name(), null).contains(file)
                    ? "but the file was there before the rule; to feed it in: firn backfill "
                        + Words.shellWord(rule.name())
                    : "it has yet to be seen, or was seen longer ago than history is kept");
  }

  private String whyNot(Trigger rule, Path file, Stamp stamp) {
    String marker = rule.definition().doneMarker();
    if (rule.definition().files() == null && rule.definition().pattern() == null) {
      return "it goes by "
          + (rule.schedule().isPresent() ? "a schedule" : "a table's commits")
          + ", not by files";
    }
    Optional<String> mismatch =
        rule.pattern()
            .flatMap(
                pattern ->
                    live.stores.entrySet().stream()
                        .filter(store -> file.startsWith(root(store.getValue())))
                        .findFirst()
                        .map(
                            store ->
                                pattern.mismatch(
                                    Watch.objectCreated(
                                            store.getKey(),
                                            root(store.getValue()).relativize(file).toString(),
                                            stamp)
                                        .toJson()))
                        .orElse(Optional.of("the file is in no store")));
    return mismatch.orElse(
        FileFinder.isPassedOver(file)
            ? "the file's name is temporary or hidden"
            : marker != null && Inbox.isMarker(file, marker)
                ? "the file is a marker"
                : live.overwritesByFolder(rule)
                    ? "it goes by the markers " + marker + ", as each folder overwrites as a whole"
                    : rule.pattern().isPresent()
                        ? "the file is in a hidden folder"
                        : "the file is outside " + rule.definition().files());
  }

  private Flows.Explanation verdicts(
      String subject,
      List<Firings.Firing> firings,
      Function<Trigger, Flows.Explanation.Verdict> otherwise) {
    return new Flows.Explanation(
        subject,
        Stream.concat(
                firings.stream().map(firing -> yes(firing.rule(), outcome(firing))),
                live.rules.values().stream()
                    .filter(
                        rule ->
                            firings.stream().noneMatch(firing -> firing.rule().equals(rule.name())))
                    .map(otherwise))
            .toList());
  }

  private String outcome(Firings.Firing firing) {
    Long id = firing.run();
    if (firing.pending()) {
      return statusOf.apply(live.rule(firing.rule())).paused()
          ? "it waits, as the rule is paused"
          : "it waits for its batch, or for a server";
    }
    return id == null
        ? requireNonNullElse(firing.note(), "it published the event to its topic")
        : "it started run "
            + id
            + state
                .read(sql -> Runs.find(sql, id))
                .map(run -> " of " + run.target() + ": " + run.status().word())
                .orElse("");
  }

  private Path resolve(String subject) {
    if (subject.matches("/[^\\x00]*")) {
      return real(Path.of(subject));
    }
    return StoreKey.find(subject, live)
        .filter(found -> !found.key().isEmpty() && !subject.contains("\0"))
        .map(found -> Storage.pinned(real(found.path(live))))
        .orElseThrow(() -> unknown(subject));
  }

  /** A link keeps its own name, as it has for a rule. */
  private static Path real(Path file) {
    Path folder = file.normalize().getParent();
    return folder == null ? file : Disk.real(folder).resolve(file.normalize().getFileName());
  }

  private Path root(StoreDefinition store) {
    return Disk.real(live.storage.path(store.url()));
  }

  private static FirnException unknown(String subject) {
    return new FirnException(
        Code.NOT_FOUND,
        Place.of(subject),
        "there is no such file or recent event",
        "give a file's path, or an id from 'firn events'");
  }

  private static Flows.Explanation.Verdict yes(String rule, String reason) {
    return new Flows.Explanation.Verdict(rule, true, reason);
  }

  private static Flows.Explanation.Verdict no(Trigger rule, String reason) {
    return new Flows.Explanation.Verdict(rule.name(), false, reason);
  }
}
