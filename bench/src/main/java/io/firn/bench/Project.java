package io.firn.bench;

import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The content of a project file. */
record Project(Map<String, Object> keys) {
  /** A project is named after its first table, so that it never drops the tables of another. */
  static Project of(List<TableSpec> tables) {
    return new Project(
        Map.of(
            "project", tables.get(0).name().replaceAll("[._]", "-"),
            "tables", tables.stream().collect(toMap(TableSpec::name, TableSpec::definition))));
  }

  /** One table, and a rule that loads into it whatever arrives in a folder. */
  static Project watching(Path folder, Duration settle, TableSpec table) {
    Map<String, Object> keys = new HashMap<>(of(List.of(table)).keys);
    keys.put("stores", Map.of("landing", Map.of("url", folder.toString())));
    keys.put(
        "jobs", Map.of("load", Map.of("load", Map.of("from", "landing/", "into", table.name()))));
    keys.put(
        "rules",
        Map.of(
            "arrived",
            Map.of("files", "landing/**", "start", "load", "settle", settle.toMillis() + "ms")));
    return new Project(keys);
  }

  /** This project with a state machine between an event's pattern and the job. */
  Project through(String machine) {
    Map<String, Object> more = new HashMap<>(keys);
    more.put("topics", Map.of("ops", Map.of()));
    more.put("workflows", Map.of("etl", Map.of("states", machine)));
    more.put(
        "rules",
        Map.of("arrived", Map.of("pattern", Map.of("source", List.of("aws.s3")), "start", "etl")));
    return new Project(more);
  }

  Project with(String key, Object value) {
    Map<String, Object> more = new HashMap<>(keys);
    more.put(key, value);
    return new Project(more);
  }

  void writeTo(Path folder) throws IOException {
    // JSON is YAML.
    Firn.JSON.writeValue(folder.resolve("firn.yaml").toFile(), keys);
  }
}
