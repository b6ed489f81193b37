package io.firn.cli;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import io.firn.core.state.Scratch;
import io.firn.jobs.Seams;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;

/**
 * Runs the common commands once in a temporary folder, so that the launcher can archive the classes
 * that they load.
 */
final class Rehearsal {
  private Rehearsal() {}

  public static void main(String[] unused) throws IOException {
    try (Scratch.Folder folder = new Scratch.Folder(Files.createTempDirectory("firn-rehearsal"))) {
      PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
      Shell shell =
          new Shell(
              folder.path(),
              Map.of(),
              InputStream.nullInputStream(),
              nowhere,
              nowhere,
              false,
              false);
      Files.writeString(folder.path().resolve("a.jsonl"), "{\"id\": 1, \"tags\": [\"a\"]}\n");
      for (String command :
          List.of(
              "--help",
              "demo",
              "init",
              "apply|--yes",
              "load|samples|--into|" + Example.TABLE,
              "load|samples|--into|a.b|--json",
              "load|a.jsonl|--into|a.c",
              "sql|SELECT * FROM a.b JOIN firn.loads ON _load = id WHERE order_id > 1 AND note LIKE"
                  + " 'a%'|--format|csv",
              "run|load-orders",
              "runs",
              "runs|1",
              "undo|1",
              "status")) {
        new Main(shell, Seams.real())
            .run(Iterables.toArray(Splitter.on('|').split(command), String.class));
      }
    }
    System.exit(0);
  }
}
