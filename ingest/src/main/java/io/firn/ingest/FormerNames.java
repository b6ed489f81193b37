package io.firn.ingest;

import static java.util.stream.Collectors.toSet;

import io.firn.core.Names;
import io.firn.lake.LakeTable;
import java.util.Set;
import java.util.regex.Pattern;

/** The names that a table's columns and nested fields had before they were renamed. */
record FormerNames(Set<String> essences) {
  private static final Pattern KEY = Pattern.compile("\"([^\"]*+)\"\\s*+:");

  static FormerNames of(LakeTable table) {
    return new FormerNames(
        table.version().formerNames().values().stream().map(Names::essence).collect(toSet()));
  }

  boolean areKeysIn(String json) {
    return !essences.isEmpty()
        && KEY.matcher(json)
            .results()
            .anyMatch(key -> essences.contains(Names.essence(key.group(1))));
  }
}
