package io.firn.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged command, as real processes. */
class LauncherIT {
  @TempDir Path folder;
  private final List<Process> started = new ArrayList<>();

  @AfterEach
  void endAll() {
    started.forEach(Process::destroyForcibly);
  }

  @Test
  void theDemoRunsFromADroppedFileToAResult() throws Exception {
    assertThat(run("demo")).contains("福岡         2  57620.00");
  }

  @Test
  void japaneseNamesLoadUnderThePlainLocale() throws Exception {
    Files.writeString(folder.resolve("注文.csv"), "名前\n東京\n");

    run("load", ".", "--into", "db.t");

    assertThat(run("sql", "--format=csv", "SELECT * FROM db.t")).isEqualTo("名前\n東京\n");
  }

  @Test
  void eachFileLoadsOnceThroughKillsAndAStop() throws Exception {
    Files.writeString(
        folder.resolve("firn.yaml"),
        """
        project: p
        stores: {in: {url: in}}
        tables: {db.t: {columns: {id: int}}}
        jobs: {load: {load: {from: in, into: db.t}}}
        rules: {arrived: {files: in/*.csv, start: load, settle: 0s}}
        """);
    run("apply", "--yes");
    int files = 0;
    for (int round = 0; round < 4; round++) {
      Process server = serve();
      // Killed while these are on their way in, and the last ones arrive with no server at all.
      for (int i = 0; i < 300; i++) {
        Files.move(
            Files.writeString(folder.resolve("next"), "id\n" + files + "\n"),
            folder.resolve("in/" + files++ + ".csv"));
        if (i == 150) {
          await()
              .pollInterval(Duration.ofMillis(1))
              .until(
                  () ->
                      Files.readString(folder.resolve("messages")).contains("Loaded")
                          || Files.exists(folder.resolve(".firn/tmp/firn-0/work/2")));
        } else if (i == 200 + 30 * round) {
          server.destroyForcibly().waitFor();
        }
      }
    }

    Process server = serve();
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> run("status").matches("(?s)(?!.*(waiting|Runs:)).*1,200 rows.*"));
    server.destroy();

    assertThat(server.waitFor()).isZero();
    assertThat(run("sql", "--format=csv", "SELECT count(*), count(DISTINCT id) FROM db.t"))
        .endsWith("\n1200,1200\n");
  }

  @Test
  void aStopLetsTheLoadInHandFinish() throws Exception {
    Files.writeString(
        folder.resolve("big.csv"), "id,note\n" + "1,short row follows\n2\n".repeat(1_000_000));
    Process server = serve();
    Process load = start("load", "big.csv", "--into", "db.t");
    await()
        .atMost(Duration.ofMinutes(1))
        .pollInterval(Duration.ofMillis(5))
        .until(() -> Files.exists(folder.resolve(".firn/tmp/firn-0/work/2")));

    server.destroy();

    assertThat(load.waitFor()).isZero();
    assertThat(server.waitFor()).isZero();
    assertThat(run("status")).contains("db.t: 2,000,000 rows", "No server");
  }

  private Process serve() throws IOException {
    Process server = start("serve", "--port", "0");
    assertThat(server.inputReader(UTF_8).readLine()).contains("http://127.0.0.1:");
    return server;
  }

  private String run(String... words) throws Exception {
    Process process = start(words);
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }

  private Process start(String... words) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(
                Stream.concat(
                        Stream.of(
                            "sh", Path.of("target/firn/bin/firn").toAbsolutePath().toString()),
                        Stream.of(words))
                    .toList())
            .directory(folder.toFile())
            .redirectError(
                words[0].equals("serve")
                    ? ProcessBuilder.Redirect.to(folder.resolve("messages").toFile())
                    : ProcessBuilder.Redirect.INHERIT);
    builder.environment().keySet().removeIf(name -> name.matches("FIRN_.*|LANG"));
    builder.environment().put("LC_ALL", "C");
    Process process = builder.start();
    started.add(process);
    return process;
  }
}
