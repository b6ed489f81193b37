package io.firn.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** An HTTP service on loopback that keeps what it is sent. */
final class Stub implements AutoCloseable {
  /** A request, with its headers' names in lower case. */
  record Request(String method, String target, Map<String, String> headers, String body) {}

  record Response(int status, String body, Map<String, String> headers) {
    Response(int status, String body) {
      this(status, body, Map.of());
    }
  }

  final List<Request> requests = new CopyOnWriteArrayList<>();
  volatile Function<Request, Response> answers = request -> new Response(200, request.body);

  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  Stub() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::handle);
    server.setExecutor(threads);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      Request request =
          new Request(
              exchange.getRequestMethod(),
              exchange.getRequestURI().toString(),
              exchange.getRequestHeaders().entrySet().stream()
                  .collect(
                      toMap(
                          header -> header.getKey().toLowerCase(Locale.ROOT),
                          header -> header.getValue().get(0))),
              new String(exchange.getRequestBody().readAllBytes(), UTF_8));
      requests.add(request);
      Response response = answers.apply(request);
      response.headers.forEach(exchange.getResponseHeaders()::add);
      exchange.sendResponseHeaders(response.status, 0);
      exchange.getResponseBody().write(response.body.getBytes(UTF_8));
    }
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
