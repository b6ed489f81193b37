package io.firn.ingest.read;

import static io.firn.sql.convert.PlainForm.NONE;

import io.firn.ingest.files.Blocks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Tells whether the lines of a file have some form. It takes nothing out of them.
 *
 * <p>Threads share a check with no lock. What it learns only ever changes one way, and is read once
 * they have ended.
 */
interface LineCheck {
  /** A line that is longer may count as irregular. */
  int LONGEST_LINE_BYTES = 32 << 10;

  /** Where the line after the one at a place starts, or {@code NONE} if this one is irregular. */
  int next(byte[] text, int at, boolean isFirst);

  /** Checks a file on all cores. */
  default boolean holdsFor(Path file) throws IOException {
    long bytes = Files.size(file);
    return Blocks.visit(
        file,
        bytes,
        LONGEST_LINE_BYTES,
        (text, length, start) -> holdsIn(text, length, start == 0, start + length == bytes));
  }

  /** A block's lines are those that follow its line breaks, and they may end in its overlap. */
  private boolean holdsIn(byte[] text, int length, boolean isFirst, boolean isLast) {
    text[length] = '\n';
    int at = 0;
    if (!isFirst) {
      while (text[at] != '\n') {
        at++;
      }
      at++;
    }
    while (at <= Blocks.BLOCK_BYTES && at < length) {
      at = next(text, at, isFirst && at == 0);
      if (at == NONE || (at > length && !isLast)) {
        return false;
      }
    }
    return true;
  }

  /** Where the next line starts if a line ends at a place, or else {@code NONE}. */
  static int afterBreak(byte[] text, int at) {
    int feed = text[at] == '\r' ? at + 1 : at;
    return text[feed] == '\n' ? feed + 1 : NONE;
  }
}
