package io.firn.jobs.erase;

import com.google.common.collect.ImmutableSet;
import io.firn.core.Json;
import io.firn.core.error.Words;
import io.firn.core.state.Home;
import io.firn.core.state.StateDatabase;
import io.firn.core.state.Statements;
import io.firn.jobs.athena.PreparedStatements;
import io.firn.jobs.athena.QuerySweeper;
import io.firn.sql.statement.Mentions;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Takes values out of what Firn remembers beside its tables: queries, results and messages. */
record StateErasure(Home home, StateDatabase state, Mentions mentions) {
  /**
   * Where Firn's own messages are, which put a value in single quotes: a table, its column, and
   * which rows.
   */
  private static final List<List<String>> MESSAGES =
      List.of(
          List.of("loads", "problem", "TRUE"),
          List.of("alerts", "text", "TRUE"),
          List.of("runs", "failure", "TRUE"),
          List.of("history", "entries", "TRUE"),
          List.of("strands", "body", "run IN (SELECT id FROM runs WHERE ended_at IS NOT NULL)"),
          List.of(
              "events",
              "body",
              "(json_extract(body, '$.source') LIKE 'firn.%' OR json_extract(body, '$.source') IN"
                  + " ('aws.glue', 'aws.states'))"),
          List.of("messages", "body", "run IS NULL"));

  /** The columns that hold what users gave to runs, which Firn does not alter. */
  private static final List<String> PAYLOADS =
      List.of(
          "run_data.input", "run_data.output", "history.entries", "events.body", "messages.body");

  long results() {
    return state
        .read(
            sql ->
                sql.first(
                    "SELECT count(*) FROM athena_queries WHERE keeps_result AND ended_at IS NOT"
                        + " NULL",
                    row -> row.getLong(1)))
        .orElseThrow();
  }

  /** Any result may have such a row, so all go. */
  void erase() throws IOException {
    while (state.transact(
            sql -> QuerySweeper.dropResults(sql, home, state, Instant.ofEpochMilli(Long.MAX_VALUE)))
        > 0) {
      // A share at a time, so that other writers get their turn.
    }
    state.write(
        sql -> {
          sql
              .list(
                  "SELECT id, submission || outcome FROM athena_queries WHERE ended_at IS NOT NULL",
                  row -> Map.entry(row.getString(1), row.getString(2)))
              .stream()
              .filter(query -> mentions.areIn(query.getValue()))
              .forEach(query -> sql.run("DELETE FROM athena_queries WHERE id = ?", query.getKey()));
          dropPrepared(sql);
          for (String value : mentions.values()) {
            for (String quoted : ImmutableSet.of(Words.quote(value), inJson(Words.quote(value)))) {
              MESSAGES.forEach(
                  place ->
                      sql.run(
                          "UPDATE %s SET %s = replace(%2$s, ?, '(erased)') WHERE instr(%2$s, ?) > 0 AND %s"
                              .formatted(place.toArray()),
                          quoted,
                          quoted));
            }
          }
        });
    state.compact();
    if (Files.exists(home.sqlHistory())) {
      Files.write(
          home.sqlHistory(),
          Files.readAllLines(home.sqlHistory()).stream()
              .filter(line -> !mentions.areIn(line))
              .toList());
    }
  }

  /** Whether an event or a run that is still kept was given one of the values. */
  boolean payloadsMention() {
    return state.read(
        sql ->
            mentions.values().stream()
                .anyMatch(
                    value ->
                        PAYLOADS.stream()
                            .anyMatch(
                                column ->
                                    sql.list(
                                            "SELECT %2$s FROM %1$s WHERE instr(%2$s, ?) > 0"
                                                .formatted((Object[]) column.split("\\.", 2)),
                                            row -> mentions.areIn(row.getString(1)),
                                            inJson(value))
                                        .contains(true))));
  }

  private void dropPrepared(Statements sql) {
    for (String body : sql.list("SELECT body FROM prepared_statements", row -> row.getString(1))) {
      PreparedStatements.Entry entry = Json.read(body, PreparedStatements.Entry.class);
      if (mentions.areIn(entry.text()) || mentions.areIn(entry.description())) {
        sql.run("DELETE FROM prepared_statements WHERE body = ?", body);
      }
    }
  }

  private static String inJson(String text) {
    String quoted = Json.write(text);
    return quoted.substring(1, quoted.length() - 1);
  }
}
