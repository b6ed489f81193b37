package io.firn.jobs;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.firn.core.Json;
import io.firn.core.TableName;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.core.project.Definitions;
import io.firn.core.project.Kind;
import io.firn.core.project.Plan;
import io.firn.core.project.Plan.Action;
import io.firn.core.project.Plan.Change;
import io.firn.core.project.Plan.Detail;
import io.firn.core.project.Project;
import io.firn.core.project.TableDefinition;
import io.firn.lake.Evolution;
import io.firn.lake.Lake;
import io.firn.lake.LakeTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Compares a project with what is live. */
record Planner(Lake lake) {
  /** A project's definitions as they are stored. */
  static List<Definitions.Entry> entries(Project project) {
    List<Definitions.Entry> entries = new ArrayList<>();
    BiConsumer<Kind, Map<?, ?>> add =
        (kind, definitions) ->
            definitions.forEach(
                (name, definition) ->
                    entries.add(
                        new Definitions.Entry(
                            kind,
                            name.toString(),
                            owner(project),
                            Json.MAPPER.valueToTree(kind == Kind.TABLE ? Map.of() : definition))));
    add.accept(Kind.STORE, project.stores());
    add.accept(Kind.TABLE, project.tables());
    add.accept(Kind.JOB, project.jobs());
    add.accept(Kind.RULE, project.rules());
    return entries;
  }

  static String owner(Project project) {
    return "project " + project.name();
  }

  static String key(Definitions.Entry entry) {
    return entry.kind().word() + " " + entry.name();
  }

  /** The changes, or every reason why they cannot be made. */
  Plan plan(Project project, List<Definitions.Entry> live) {
    Map<String, Definitions.Entry> left = new LinkedHashMap<>(Maps.uniqueIndex(live, Planner::key));
    List<Change> changes = new ArrayList<>();
    List<Problem> problems = new ArrayList<>();
    for (Definitions.Entry wanted : entries(project)) {
      Definitions.Entry current = left.remove(key(wanted));
      if (current != null && !current.owner().equals(wanted.owner())) {
        problems.add(
            new Problem(
                Code.BAD_DEFINITION,
                Place.of(key(wanted)),
                "it belongs to the " + current.owner(),
                "give it another name, or remove it from that project first"));
      } else if (wanted.kind() == Kind.TABLE) {
        changes.add(table(TableName.parse(wanted.name()), project, current != null, problems));
      } else {
        changes.add(
            new Change(
                current == null ? Action.CREATE : Action.UPDATE,
                wanted.kind(),
                wanted.name(),
                details(current == null ? NullNode.instance : current.body(), wanted.body())));
      }
    }
    changes.removeIf(change -> change.action() == Action.UPDATE && change.details().isEmpty());
    for (Definitions.Entry gone : left.values()) {
      if (gone.owner().equals(owner(project))) {
        boolean hasData =
            gone.kind() == Kind.TABLE && lake.find(TableName.parse(gone.name())).isPresent();
        changes.add(
            new Change(
                Action.DELETE,
                gone.kind(),
                gone.name(),
                hasData ? List.of(new Detail(Action.DELETE, "all rows", gone.name())) : List.of()));
      }
    }
    if (!problems.isEmpty()) {
      throw new FirnException(problems);
    }
    return new Plan(project.name(), changes);
  }

  private Change table(TableName name, Project project, boolean owned, List<Problem> problems) {
    TableDefinition wanted = requireNonNull(project.tables().get(name));
    Optional<LakeTable> table = lake.find(name);
    if (table.isEmpty()) {
      return new Change(
          Action.CREATE,
          Kind.TABLE,
          name.toString(),
          Stream.concat(
                  wanted.columns().entrySet().stream()
                      .flatMap(
                          column ->
                              Detail.between(
                                  "column " + column.getKey(),
                                  null,
                                  column.getValue().type()
                                      + (column.getValue().aliases().isEmpty()
                                          ? ""
                                          : ", aliases " + column.getValue().aliases()))),
                  details(
                      NullNode.instance,
                      Json.MAPPER.<ObjectNode>valueToTree(wanted).without("columns"))
                      .stream())
              .toList());
    }
    Evolution evolution = new Evolution(table.get(), wanted);
    problems.addAll(evolution.problems());
    return new Change(
        Action.UPDATE,
        Kind.TABLE,
        name.toString(),
        Stream.concat(
                owned ? Stream.empty() : Detail.between("owner", null, owner(project)),
                evolution.details().stream())
            .toList());
  }

  private static List<Detail> details(JsonNode before, JsonNode after) {
    Map<String, String> old = fields("", before);
    Map<String, String> next = fields("", after);
    return Sets.union(next.keySet(), old.keySet()).stream()
        .flatMap(field -> Detail.between(field, old.get(field), next.get(field)))
        .toList();
  }

  private static Map<String, String> fields(String prefix, JsonNode object) {
    Map<String, String> fields = new LinkedHashMap<>();
    object.forEachEntry(
        (name, value) -> {
          if (value.isObject()) {
            fields.putAll(fields(prefix + name + ".", value));
          } else if (value.isValueNode() || !value.isEmpty()) {
            fields.put(
                prefix + name,
                value.isArray()
                    ? value.valueStream().map(JsonNode::asText).collect(joining(", "))
                    : value.asText());
          }
        });
    return fields;
  }
}
