package io.firn.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.firn.core.Json;
import io.firn.core.Progress;
import io.firn.core.error.Code;
import io.firn.core.error.Problem;
import io.firn.core.type.Field;
import io.firn.engine.QuerySink;
import io.javalin.http.Context;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The answer to one request: plain JSON, or lines of JSON as the work goes on. */
final class Reply implements Progress, QuerySink {
  static final String LINES = "application/x-ndjson";

  private final Context context;
  private final boolean wantsLines;
  private @Nullable OutputStream lines;

  Reply(Context context) {
    this.context = context;
    this.wantsLines = requireNonNullElse(context.header("Accept"), "").contains(LINES);
  }

  @Override
  public synchronized void report(String message) {
    try {
      if (wantsLines) {
        send("progress", message).flush();
      }
    } catch (IOException | UncheckedIOException clientLeft) {
      // The work goes on, and the ledger will tell how it ended.
    }
  }

  @Override
  public void columns(List<Field> columns) {
    send("columns", columns);
  }

  @Override
  public void row(List<JsonNode> values) {
    send("row", values);
  }

  synchronized void succeed(Object result) {
    if (wantsLines || lines != null) {
      send("result", result);
    } else {
      context.contentType("application/json").result((Json.write(result) + "\n").getBytes(UTF_8));
    }
  }

  synchronized void fail(List<Problem> problems) {
    if (lines != null) {
      send("problems", problems);
    } else {
      context
          .status(status(problems.get(0).code()))
          .contentType("application/json")
          .result((Json.write(Map.of("problems", problems)) + "\n").getBytes(UTF_8));
    }
  }

  private synchronized OutputStream send(String kind, Object value) {
    try {
      if (lines == null) {
        lines = context.contentType(LINES).res().getOutputStream();
      }
      lines.write((Json.write(Map.of(kind, value)) + "\n").getBytes(UTF_8));
      return lines;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static int status(Code code) {
    return switch (code.kind()) {
      case CALL ->
          code == Code.NOT_AUTHORIZED
              ? 401
              : code == Code.NOT_FOUND ? 404 : code == Code.CONFLICT ? 409 : 400;
      case DATA -> 422;
      case EXTERNAL -> 503;
      case INTERNAL -> 500;
    };
  }
}
