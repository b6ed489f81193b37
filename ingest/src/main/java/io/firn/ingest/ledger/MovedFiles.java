package io.firn.ingest.ledger;

import io.firn.core.state.StateDatabase;
import io.firn.core.state.Statements;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Has the ledger know files under the folder that their store was moved to. */
public final class MovedFiles {
  private final Map<String, String> paths = new HashMap<>();

  /** Finds the known files that have gone from one local folder, and are in another. */
  public void find(StateDatabase state, Path from, Path to) {
    String start = from + "/";
    state
        .read(
            sql ->
                sql.list(
                    "SELECT source FROM (SELECT source FROM loads UNION SELECT source FROM"
                        + " arrivals) known WHERE substr(source, 1, length(?)) = ?",
                    row -> row.getString(1),
                    start,
                    start))
        .forEach(
            source -> {
              Path moved = to.resolve(source.substring(start.length()));
              if (Files.notExists(Path.of(source)) && Files.isRegularFile(moved)) {
                paths.put(source, moved.toString());
              }
            });
  }

  /** Each file's new path, by its old one. */
  public Map<String, String> paths() {
    return paths;
  }

  public void store(Statements sql) {
    paths.forEach((from, to) -> sql.run("UPDATE loads SET source = ? WHERE source = ?", to, from));
  }
}
