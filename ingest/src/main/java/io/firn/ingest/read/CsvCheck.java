package io.firn.ingest.read;

import static io.firn.sql.convert.PlainForm.NONE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.firn.core.Octets;
import io.firn.sql.convert.PlainForm;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes rows of one width, each on a line and quoted as RFC 4180 says, with some value that is not
 * the header's. It drops the form of each column in which it meets another value.
 */
final class CsvCheck implements LineCheck {
  private final @Nullable PlainForm[] forms;
  private final char delimiter;
  private final boolean quotesAll;
  private final boolean hasHeader;
  private final byte[] firstName;

  CsvCheck(@Nullable PlainForm[] forms, char delimiter, boolean quotesAll, List<String> header) {
    this.forms = forms;
    this.delimiter = delimiter;
    this.quotesAll = quotesAll;
    this.hasHeader = !header.isEmpty();
    this.firstName = (header.size() > 1 ? header.get(0) : "").replace("\"", "\"\"").getBytes(UTF_8);
  }

  @Override
  public int next(byte[] text, int start, boolean isFirst) {
    if (isBreak(text[start])) {
      // The engine would take it for a row of one null.
      return forms.length == 1 || isFirst ? NONE : LineCheck.afterBreak(text, start);
    }
    boolean isHeader = isFirst && hasHeader;
    boolean hasValue = false;
    for (int cell = 0, at = start; ; cell++, at++) {
      boolean quoted = text[at] == '"';
      int from = quoted ? at + 1 : at;
      PlainForm form = isHeader ? null : forms[cell];
      int end = endOfField(text, from, quoted);
      if (form != null && (end > from ? form.end(text, from) != end : quoted && !quotesAll)) {
        forms[cell] = null;
      }
      if ((quoted && text[end] != '"') || (cell == 0 && !isHeader && isName(text, from, end))) {
        return NONE;
      }
      hasValue |= end > from;
      at = quoted ? end + 1 : end;
      if (cell == forms.length - 1) {
        return hasValue ? LineCheck.afterBreak(text, at) : NONE;
      }
      if (text[at] != delimiter) {
        return NONE;
      }
    }
  }

  private boolean isName(byte[] text, int from, int end) {
    return end - from == firstName.length
        && end > from
        && Arrays.equals(text, from, end, firstName, 0, firstName.length);
  }

  /** The place of a field's closing quote or delimiter, or of what should not be in it. */
  private int endOfField(byte[] text, int from, boolean quoted) {
    for (int at = from; ; at++) {
      at = Octets.nextQuoteOr(quoted ? '"' : delimiter, text, at);
      if (quoted && text[at] == '"' && text[at + 1] == '"') {
        at++;
      } else if (text[at] != '\t' || (!quoted && delimiter == '\t')) {
        return at;
      }
    }
  }

  private static boolean isBreak(byte character) {
    return character == '\n' || character == '\r';
  }
}
