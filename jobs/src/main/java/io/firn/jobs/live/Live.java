package io.firn.jobs.live;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.firn.core.ExactJson;
import io.firn.core.TableName;
import io.firn.core.access.Authority;
import io.firn.core.access.Grant;
import io.firn.core.access.Rights;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Words;
import io.firn.core.project.ConnectionDefinition;
import io.firn.core.project.Definitions;
import io.firn.core.project.Endpoint;
import io.firn.core.project.JobDefinition;
import io.firn.core.project.Kind;
import io.firn.core.project.LoadJob;
import io.firn.core.project.LoadOptions;
import io.firn.core.project.PrincipalDefinition;
import io.firn.core.project.Project;
import io.firn.core.project.RuleDefinition;
import io.firn.core.project.StoreDefinition;
import io.firn.core.project.StreamDefinition;
import io.firn.core.project.TableDefinition;
import io.firn.core.project.TopicDefinition;
import io.firn.core.project.WorkflowDefinition;
import io.firn.core.settings.JsonText;
import io.firn.core.settings.Setting;
import io.firn.core.settings.Span;
import io.firn.core.store.Storage;
import io.firn.workflow.rule.Trigger;
import io.firn.workflow.run.Blueprint;
import io.firn.workflow.run.Run;
import java.nio.file.Path;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The applied definitions at one moment, ready for use. */
public final class Live {
  /** What Firn keeps of a table beside Iceberg's metadata. */
  public record TableExtras(
      @Setting("Alert when no rows have arrived for this long.") @Nullable Span expectEvery,
      @Setting("The table as it was last applied, by which drift is told.")
          @Nullable JsonText applied) {}

  public final Storage storage;
  public final Map<String, PrincipalDefinition> principals;
  public final Map<String, StoreDefinition> stores;
  public final Map<String, ConnectionDefinition> connections;
  public final Map<String, Endpoint> functions;
  public final Map<String, TableExtras> tables;
  public final Map<String, StreamDefinition> streams;
  public final Map<String, TopicDefinition> topics;
  public final Map<String, JobDefinition> jobs;
  public final Map<String, LoadJob> loads;
  public final Map<String, WorkflowDefinition> workflows;
  public final Map<String, Trigger> rules;

  private final Map<Kind, Map<String, Definitions.Entry>> entries = new EnumMap<>(Kind.class);
  private final Map<String, Blueprint> blueprints = new ConcurrentHashMap<>();

  public Live(Collection<Definitions.Entry> all, Storage storage) {
    this.storage = storage;
    all.forEach(
        entry ->
            entries
                .computeIfAbsent(entry.kind(), unused -> new TreeMap<>())
                .put(entry.name(), entry));
    this.principals = bind(Kind.PRINCIPAL, PrincipalDefinition.class);
    this.stores = bind(Kind.STORE, StoreDefinition.class);
    this.connections = bind(Kind.CONNECTION, ConnectionDefinition.class);
    this.functions = bind(Kind.FUNCTION, Endpoint.class);
    this.tables = bind(Kind.TABLE, TableExtras.class);
    this.streams = bind(Kind.STREAM, StreamDefinition.class);
    this.topics = bind(Kind.TOPIC, TopicDefinition.class);
    this.jobs = bind(Kind.JOB, JobDefinition.class);
    this.loads = JobDefinition.loadsAmong(jobs);
    this.workflows = bind(Kind.WORKFLOW, WorkflowDefinition.class);
    this.rules =
        bind(Kind.RULE, RuleDefinition.class).entrySet().stream()
            .collect(
                ImmutableMap.toImmutableMap(
                    Map.Entry::getKey, rule -> Trigger.of(rule.getKey(), rule.getValue())));
  }

  public List<Definitions.Entry> entries() {
    return entries.values().stream().flatMap(named -> named.values().stream()).toList();
  }

  /** All the definitions as one project, with some of Iceberg's tables. */
  public Project asProject(Map<TableName, TableDefinition> someTables) {
    return new Project(
        null,
        Map.of(),
        principals,
        stores,
        connections,
        functions,
        someTables,
        streams,
        topics,
        jobs,
        workflows,
        Maps.transformValues(rules, Trigger::definition),
        List.of());
  }

  public Optional<Definitions.Entry> entry(Kind kind, String name) {
    return Optional.ofNullable(entries.getOrDefault(kind, Map.of()).get(name));
  }

  /** What a new run of a job or a workflow, or one that feeds a stream, would keep. */
  public Optional<Blueprint> blueprint(String target) {
    return entry(Kind.JOB, target)
        .or(() -> entry(Kind.WORKFLOW, target))
        .or(() -> entry(Kind.STREAM, target))
        .map(
            entry ->
                blueprints.computeIfAbsent(
                    target,
                    unused ->
                        Blueprint.of(
                            entry.kind(), target, entry.body().toString(), authority(entry))));
  }

  /** None, if there is no such principal. */
  public List<Grant> grantsOf(String principal) {
    return principal.equals(Rights.ADMIN)
        ? List.of(Grant.ALL)
        : Optional.ofNullable(principals.get(principal))
            .map(PrincipalDefinition::allow)
            .orElse(List.of());
  }

  /** Only a load can be told to touch what its definition does not name. */
  private Authority authority(Definitions.Entry entry) {
    WorkflowDefinition workflow = workflows.get(entry.name());
    if (workflow != null) {
      String role = workflow.role().filter(principals::containsKey).orElse(null);
      if (workflow.runAs() != null || role == null) {
        return new Authority(workflow.runAs(), entry.limits());
      }
      // No one was asked whether its author may be that principal, so it may only be limited by it.
      return entry.limits().isEmpty()
          ? new Authority(role, List.of())
          : new Authority(
              null, Stream.concat(Stream.of(grantsOf(role)), entry.limits().stream()).toList());
    }
    Optional<JobDefinition> job = Optional.ofNullable(jobs.get(entry.name()));
    return new Authority(
        job.map(JobDefinition::runAs).orElse(null),
        Stream.concat(
                job
                    .filter(each -> each.runAs() == null)
                    .map(JobDefinition::load)
                    .map(LoadJob::needs)
                    .stream(),
                entry.limits().stream())
            .toList());
  }

  /**
   * The definition that a retry takes in place of a run's own. A job's settings are what a person
   * mends, and it has no steps that they could be at odds with.
   */
  public @Nullable Blueprint forRetryOf(Run run) {
    return blueprint(run.target())
        .filter(now -> now.kind() == Kind.JOB && run.kind() == Kind.JOB)
        .orElse(null);
  }

  /** How many runs of a job or a workflow may go on at a time. */
  public OptionalInt concurrency(String target) {
    return Optional.ofNullable(jobs.get(target))
        .map(JobDefinition::concurrency)
        .or(() -> Optional.ofNullable(workflows.get(target)).map(WorkflowDefinition::concurrency))
        .map(limit -> OptionalInt.of(limit.runs()))
        .orElse(OptionalInt.empty());
  }

  /** How a job or a stream would now load the rows that it once loaded with some options. */
  public LoadOptions loadOptions(@Nullable String name, LoadOptions then) {
    StreamDefinition stream = streams.get(name);
    if (stream == null) {
      return Optional.ofNullable(loads.get(name)).map(LoadJob::options).orElse(then);
    }
    // Keys are kept on the way in, so a replay may ignore them only if the first try did.
    return stream.newColumns() == StreamDefinition.NewKeys.KEEP
        ? stream.loadOptions().with(ExactJson.object().put("new-columns", then.newColumns().word()))
        : stream.loadOptions();
  }

  /** The table that a rule loads, if it starts a load job. */
  public Optional<TableName> tableOf(Trigger rule) {
    return Optional.ofNullable(loads.get(rule.definition().start())).map(LoadJob::into);
  }

  /** Whether a rule's marker makes a folder ready for a load job that overwrites. */
  public boolean overwritesByFolder(Trigger rule) {
    LoadJob job = loads.get(rule.definition().start());
    return job != null && job.options().overwrites() && rule.definition().marksFolders();
  }

  /** The folder of a store. */
  public Path root(String store) {
    return storage.path(
        Optional.ofNullable(stores.get(store))
            .orElseThrow(() -> missing("store", store, stores.keySet()))
            .url());
  }

  public Trigger rule(String name) {
    return Optional.ofNullable(rules.get(name))
        .orElseThrow(() -> missing("rule", name, rules.keySet()));
  }

  public static FirnException missing(String kind, String name, Collection<String> known) {
    return new FirnException(
        Code.NOT_FOUND,
        Place.of(name),
        "there is no such " + kind,
        Words.didYouMean(
            name,
            known,
            known.isEmpty()
                ? "define it in a project, and run 'firn apply'"
                : "name one of " + Words.quoteAll(known) + ", or apply a project that defines it"));
  }

  private <T> Map<String, T> bind(Kind kind, Class<T> type) {
    return ImmutableMap.copyOf(
        Maps.transformValues(entries.getOrDefault(kind, Map.of()), entry -> entry.as(type)));
  }
}
