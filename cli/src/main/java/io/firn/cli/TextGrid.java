package io.firn.cli;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Measures text as a terminal shows it. */
final class TextGrid {
  private static final Pattern WIDE =
      Pattern.compile(
          "[\\x{1100}-\\x{115f}\\x{2e80}-\\x{a4cf}\\x{ac00}-\\x{d7a3}\\x{f900}-\\x{faff}\\x{fe30}-\\x{fe6f}\\x{ff00}-\\x{ff60}\\x{ffe0}-\\x{ffe6}\\x{1f300}-\\x{1faff}\\x{20000}-\\x{3fffd}]");

  private TextGrid() {}

  static int width(String text) {
    return text.codePoints().map(TextGrid::width).sum();
  }

  static String pad(String text, int width, boolean toTheRight) {
    String space = " ".repeat(Math.max(0, width - width(text)));
    return toTheRight ? space + text : text + space;
  }

  /** Rows with their cells in columns. */
  static List<String> align(List<List<String>> rows) {
    int[] widths =
        IntStream.range(0, rows.get(0).size())
            .map(
                column -> rows.stream().mapToInt(row -> width(row.get(column))).max().orElseThrow())
            .toArray();
    return rows.stream()
        .map(
            row ->
                IntStream.range(0, widths.length)
                    .mapToObj(column -> pad(row.get(column), widths[column], false))
                    .collect(joining("  "))
                    .stripTrailing())
        .toList();
  }

  static String cut(String text, int width) {
    String kept = text;
    while (width(kept) > width) {
      kept = kept.substring(0, kept.offsetByCodePoints(kept.length(), -1));
    }
    return kept;
  }

  private static int width(int character) {
    if (character < 0x300) {
      return 1;
    }
    if (Character.getType(character) == Character.NON_SPACING_MARK) {
      return 0;
    }
    return WIDE.matcher(Character.toString(character)).matches() ? 2 : 1;
  }
}
