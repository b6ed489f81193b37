package io.firn.core.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.Resources;
import io.firn.core.error.FirnException;
import io.firn.core.project.Definitions;
import io.firn.core.project.RuleDefinition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StateDatabaseTest {
  @Test
  void aFailedTransactionLeavesNothing(@TempDir Path folder) {
    try (StateDatabase state =
        StateDatabase.open(Home.create(folder.resolve("a home?x=1 #100%")))) {
      assertThatThrownBy(
              () ->
                  state.write(
                      sql -> {
                        sql.run("INSERT INTO writer VALUES ('a', 1)");
                        sql.run("INSERT INTO nowhere VALUES (1)");
                      }))
          .isInstanceOf(FirnException.class);

      assertThat(
              state.<List<String>>read(
                  sql -> sql.list("SELECT id FROM writer", row -> row.getString(1))))
          .isEmpty();
      assertThat(
              state.<List<Integer>>read(
                  sql -> sql.list("PRAGMA synchronous", row -> row.getInt(1))))
          .containsExactly(2);
    }
  }

  @Test
  void aMovedHomeIsRefusedUntilItsOldPathLeadsToIt(@TempDir Path folder) throws IOException {
    StateDatabase.open(Home.create(folder.resolve("old"))).close();
    Home moved = Home.create(Files.move(folder.resolve("old"), folder.resolve("new")));

    assertThatThrownBy(() -> StateDatabase.open(moved)).hasMessageContaining("copied or moved");
    Files.createSymbolicLink(folder.resolve("old"), moved.root());
    StateDatabase.open(moved).close();
  }

  @Test
  void aNewerHomeIsRefused(@TempDir Path folder) {
    Home home = Home.create(folder);
    try (StateDatabase state = StateDatabase.open(home)) {
      state.write(sql -> sql.run("PRAGMA user_version = 999"));
    }

    assertThatThrownBy(() -> StateDatabase.open(home)).hasMessageContaining("a newer Firn");
  }

  @Test
  void aHomeOfTheFirstFormatKeepsItsRulesAndLoads(@TempDir Path folder) throws Exception {
    Home home = Home.create(folder);
    try (Connection old = DriverManager.getConnection(StateDatabase.url(home));
        java.sql.Statement statement = old.createStatement()) {
      statement.executeUpdate(
          Resources.toString(Resources.getResource(StateDatabase.class, "migration-1.sql"), UTF_8)
              +
"""
PRAGMA user_version = 1;
INSERT INTO definitions VALUES ('rule', 'a', 'project p', '{"files": "s/**", "start": "j", "settle": "2s"}');
INSERT INTO loads VALUES (1, 'db.t', 'id', '/a.csv', 'h', 9, 77, 'a', 0, 0, 1, 'loaded', 1, 1, 0, 0, 2, NULL, 5, NULL, NULL, 0, NULL);
""");
    }

    try (StateDatabase state = StateDatabase.open(home)) {
      assertThat(state.read(Definitions::all))
          .singleElement()
          .extracting(rule -> rule.as(RuleDefinition.class).start())
          .isEqualTo("j");
      assertThat(
              state.<List<String>>read(
                  sql ->
                      sql.list(
                          "SELECT rule FROM rule_states UNION ALL SELECT at_millis FROM freshness"
                              + " UNION ALL SELECT source FROM loads",
                          row -> row.getString(1))))
          .containsExactly("a", "77", "/a.csv");
    }
  }
}
