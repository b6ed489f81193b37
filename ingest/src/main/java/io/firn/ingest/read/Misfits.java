package io.firn.ingest.read;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.CharMatcher;
import io.firn.core.error.BadText;
import java.util.Base64;

/** Tells what a record that is not JSON objects seems to be. */
public final class Misfits {
  private static final String FIX =
      "send one JSON object in each record, or let a 'function' make one of it";

  private Misfits() {}

  static BadText explain(byte[] record, String otherwise) {
    return explain(record, otherwise, FIX);
  }

  public static BadText explain(byte[] record, String otherwise, String fix) {
    String text = CharMatcher.whitespace().trimFrom(new String(record, ISO_8859_1));
    if (isGzip(text)) {
      return new BadText(
          "the record is gzipped", "set 'unpack' on the stream, to cloudwatch-logs or gzip");
    }
    String decoded = decoded(text);
    if (decoded.startsWith("{") || isGzip(decoded)) {
      return new BadText(
          "this is base64 of " + (isGzip(decoded) ? "gzip" : "JSON") + ", so it was encoded twice",
          "pass the bytes themselves; the SDK encodes for you");
    }
    if (text.matches("(?s)\\[\\s*\\{.*")) {
      return new BadText(
          "the record is a JSON array", "send each of its objects as a record or a line");
    }
    if (text.startsWith("\"{")) {
      return new BadText(
          "the record is a string that holds JSON, so it was serialised twice",
          "serialise the object once");
    }
    return text.startsWith("{'")
        ? new BadText(
            "the record has single quotes, as Python prints a dict", "use json.dumps, not str")
        : new BadText(otherwise, fix);
  }

  private static boolean isGzip(String bytes) {
    return bytes.startsWith("\u001f\u008b");
  }

  private static String decoded(String text) {
    try {
      return new String(Base64.getDecoder().decode(text), ISO_8859_1);
    } catch (IllegalArgumentException notBase64) {
      return "";
    }
  }
}
