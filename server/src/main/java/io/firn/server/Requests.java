package io.firn.server;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.firn.core.TableName;
import io.firn.core.error.BadText;
import io.firn.core.project.LoadOptions;
import io.firn.core.settings.Setting;
import java.util.List;

/** The bodies of the API's requests. */
final class Requests {
  private Requests() {}

  record LoadFiles(
      @Setting("Absolute paths of files on the server's machine.") List<String> files,
      @Setting("The table, as DATABASE.TABLE.") TableName into,
      @Setting(value = "Load files that would be held.", otherwise = "false") boolean force,
      @JsonUnwrapped LoadOptions options) {
    LoadFiles {
      if (files.isEmpty() || !files.stream().allMatch(file -> file.matches("/[^\\x00]*"))) {
        throw new BadText(
            "'files' must be one or more absolute paths",
            "give each file's whole path on the server's machine");
      }
    }
  }

  record Sql(@Setting("One statement.") String statement) {}

  record Apply(@Setting("The tables and columns whose data may go.") List<String> allowLoss) {}
}
