package io.firn.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.firn.core.Json;
import io.firn.jobs.Seams;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Runs commands in this process, in a folder, as a shell would. */
record Terminal(Path folder, Map<String, String> variables) {
  /** What a command printed, and its exit code. */
  record Run(int exit, String out, String err) {
    JsonNode json() {
      return Json.read(out, JsonNode.class);
    }
  }

  Terminal(Path folder) {
    this(folder, Map.of());
  }

  Run run(String... words) {
    return typing(null, words);
  }

  /** Runs a command with a person at the keyboard, if {@code input} is given. */
  Run typing(String input, String... words) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    Shell shell =
        new Shell(
            folder,
            variables,
            new ByteArrayInputStream(requireNonNullElse(input, "").getBytes(UTF_8)),
            new PrintWriter(out),
            new PrintWriter(err),
            input != null,
            input != null);
    int exit = new Main(shell, Seams.real()).run(words);
    return new Run(exit, out.toString(), err.toString());
  }

  /** Runs a command that must succeed, and gives its output. */
  String ok(String... words) {
    Run run = run(words);
    assertThat(run.exit).as(run.err).isZero();
    return run.out;
  }

  Path write(String name, String text) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    return Files.writeString(folder.resolve(name), text);
  }
}
