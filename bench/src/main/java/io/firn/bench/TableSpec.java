package io.firn.bench;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A table as a project declares it. */
record TableSpec(String name, List<Column> columns, List<String> partitionBy, List<String> checks) {
  TableSpec(String name, List<Column> columns, List<String> partitionBy) {
    this(name, columns, partitionBy, List.of());
  }

  TableSpec withChecks(List<String> rules) {
    return new TableSpec(name, columns, partitionBy, rules);
  }

  Map<String, Object> definition() {
    Map<String, String> types = new LinkedHashMap<>();
    columns.forEach(column -> types.put(column.name(), column.type()));
    return Map.of("columns", types, "partition-by", partitionBy, "checks", checks);
  }
}
