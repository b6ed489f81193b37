package io.firn.ingest.read;

import static io.firn.sql.convert.PlainForm.NONE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.firn.core.Octets;
import io.firn.sql.convert.PlainForm;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Takes one object on each line, with no key twice and none but those given. It drops the form of
 * each key with which it meets another value. Whether a line is JSON is left to the engine.
 */
final class JsonCheck implements LineCheck {
  private final @Nullable PlainForm[] forms;
  private final byte[][] keys;
  private final Map<ByteBuffer, Integer> indexes = new HashMap<>();

  /** For each key, whether it has had a value that is no string and not null. */
  private final boolean[] hasBareValue;

  JsonCheck(@Nullable PlainForm[] forms, List<String> names) {
    this.forms = forms;
    this.hasBareValue = new boolean[forms.length];
    // A key is compared as it is written, and in JSON a backslash does not stand for itself.
    this.keys =
        names.stream()
            .map(name -> name.replace("\\", "\\\\").getBytes(UTF_8))
            .toArray(byte[][]::new);
    IntStream.range(0, keys.length).forEach(i -> indexes.put(ByteBuffer.wrap(keys[i]), i));
  }

  /** Whether a key that has no form has had a number, or another value that is no string. */
  boolean hasBareValueWithoutForm() {
    return IntStream.range(0, forms.length)
        .anyMatch(key -> hasBareValue[key] && forms[key] == null);
  }

  @Override
  public int next(byte[] text, int start, boolean isFirst) {
    int at = afterSpaces(text, start);
    if (text[at] != '{') {
      return LineCheck.afterBreak(text, at);
    }
    int key = NONE;
    // While keys come in their order, none can have come before.
    BitSet seen = null;
    do {
      at = afterSpaces(text, at + 1);
      if (text[at] != '"') {
        break;
      }
      int end = endOfText(text, at + 1);
      int likely = key + 1;
      key = end == NONE ? NONE : indexOf(text, at + 1, end, likely);
      if (seen == null && key != likely) {
        seen = new BitSet();
        seen.set(0, likely);
      }
      if (key == NONE || (seen != null && seen.get(key))) {
        return NONE;
      }
      if (seen != null) {
        seen.set(key);
      }
      at = afterSpaces(text, end + 1);
      at = text[at] == ':' ? afterValue(text, afterSpaces(text, at + 1), key) : NONE;
      if (at == NONE) {
        return NONE;
      }
      at = afterSpaces(text, at);
    } while (text[at] == ',');
    return text[at] == '}' ? LineCheck.afterBreak(text, afterSpaces(text, at + 1)) : NONE;
  }

  private int indexOf(byte[] text, int from, int end, int likely) {
    return likely < keys.length
            && Arrays.equals(text, from, end, keys[likely], 0, keys[likely].length)
        ? likely
        : indexes.getOrDefault(ByteBuffer.wrap(text, from, end - from), NONE);
  }

  private int afterValue(byte[] text, int at, int key) {
    boolean quoted = text[at] == '"';
    // The engine takes nan too, and nothing but null that starts so.
    if (text[at] == 'n' && text[at + 1] == 'u') {
      return afterAnyValue(text, at);
    }
    if (!quoted && !hasBareValue[key]) {
      hasBareValue[key] = true;
    }
    PlainForm form = forms[key];
    if (form != null) {
      int end = form.end(text, quoted ? at + 1 : at);
      if (end != NONE && (quoted ? text[end] == '"' : endsWord(text[end]))) {
        return quoted ? end + 1 : end;
      }
      forms[key] = null;
    }
    return afterAnyValue(text, at);
  }

  private static int afterAnyValue(byte[] text, int from) {
    int depth = 0;
    for (int at = from; ; at++) {
      byte next = text[at];
      if (next == '"') {
        at = endOfText(text, at + 1);
        if (at == NONE || depth == 0) {
          return at == NONE ? NONE : at + 1;
        }
      } else if (next == '\n' || next == '\r') {
        return NONE;
      } else if (next == '{' || next == '[') {
        depth++;
      } else if (depth == 0 && endsWord(next)) {
        return at;
      } else if (next == '}' || next == ']') {
        depth--;
      }
    }
  }

  /** The place of the quote that closes a string. */
  private static int endOfText(byte[] text, int from) {
    for (int at = from; ; at += 2) {
      at = Octets.nextQuoteOr('\\', text, at);
      if (text[at] != '\\' || text[at + 1] == '\n') {
        return text[at] == '"' ? at : NONE;
      }
    }
  }

  private static boolean endsWord(byte next) {
    return next == ',' || next == '}' || next == ' ';
  }

  private static int afterSpaces(byte[] text, int from) {
    int at = from;
    while (text[at] == ' ') {
      at++;
    }
    return at;
  }
}
