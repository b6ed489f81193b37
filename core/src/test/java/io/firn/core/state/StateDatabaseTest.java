package io.firn.core.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.firn.core.error.FirnException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
}
