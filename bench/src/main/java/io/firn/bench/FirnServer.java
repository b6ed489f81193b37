package io.firn.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A {@code firn serve} process, and a client of its API. */
final class FirnServer implements AutoCloseable {
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Process process;
  private final URI url;
  private final String token;

  FirnServer(Firn firn) throws IOException, InterruptedException {
    Path log = firn.folder().resolve("server.log");
    process =
        new ProcessBuilder(firn.command("serve", "--port", "0"))
            .redirectError(log.toFile())
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
    String ready = process.inputReader(UTF_8).readLine();
    checkState(ready != null, "the server did not start: %s", Files.readString(log));
    url = URI.create(Firn.JSON.readTree(ready).required("url").asText());
    token = firn.run("env").required("FIRN_TOKEN").asText();
  }

  /** Loads files in one request, all of which must load, and gives the id of each load. */
  List<Long> load(String table, List<Path> files, Map<String, String> options)
      throws IOException, InterruptedException {
    Map<String, Object> request = new HashMap<>(options);
    request.put("into", table);
    request.put("files", Lists.transform(files, Path::toString));
    JsonNode receipt = Firn.JSON.readTree(post("/api/loads", request));
    checkState(
        receipt.required("files").asInt() == files.size(), "not all were loaded: %s", receipt);
    return receipt
        .required("loads")
        .valueStream()
        .map(load -> load.required("id").asLong())
        .toList();
  }

  void load(String table, Path file) throws IOException, InterruptedException {
    load(table, List.of(file), Map.of());
  }

  void undo(long load) throws IOException, InterruptedException {
    post("/api/loads/" + load + "/undo", Map.of());
  }

  /** The rows of a query, each an array. */
  List<JsonNode> sql(String statement) throws IOException, InterruptedException {
    List<JsonNode> lines =
        Firn.JSON
            .readerFor(JsonNode.class)
            .<JsonNode>readValues(post("/api/sql", Map.of("statement", statement)))
            .readAll();
    JsonNode last = lines.get(lines.size() - 1);
    checkState(last.has("result"), "%s failed: %s", statement, last);
    return lines.stream().filter(line -> line.has("row")).map(line -> line.get("row")).toList();
  }

  private String post(String path, Map<String, Object> body)
      throws IOException, InterruptedException {
    HttpResponse<String> response =
        http.send(
            HttpRequest.newBuilder(url.resolve(path))
                .header("Authorization", "Bearer " + token)
                .POST(HttpRequest.BodyPublishers.ofString(Firn.JSON.writeValueAsString(body)))
                .build(),
            HttpResponse.BodyHandlers.ofString());
    checkState(response.statusCode() == 200, "%s %s failed: %s", path, body, response.body());
    return response.body();
  }

  /** The most memory that the process has ever held, native memory included. Linux only. */
  long peakResidentBytes() throws IOException {
    return Files.readAllLines(Path.of("/proc", Long.toString(process.pid()), "status")).stream()
        .filter(line -> line.startsWith("VmHWM:"))
        .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
        .findFirst()
        .orElseThrow();
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().completeOnTimeout(process, 1, TimeUnit.MINUTES).join().destroyForcibly();
  }
}
