package io.firn.core.project;

import com.fasterxml.jackson.annotation.JsonValue;
import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * How dates are written, in Java's letters or strftime's. Times of day in a usual form need not be
 * in it.
 *
 * @param regex matches the start of such a value
 * @param isoForm the same in ISO order, with {@code $1} for the first group
 */
public record DateFormat(String text, String regex, String isoForm) {
  private static final Pattern TOKEN =
      Pattern.compile("%-?.|'[^']*'|([A-Za-z])\\1*|.", Pattern.DOTALL);
  private static final Map<String, String> STRFTIME =
      Map.of(
          "%Y",
          "yyyy", "%y", "yy", "%m", "MM", "%b", "MMM", "%B", "MMM", "%d", "dd", "%e", "d", "%H",
          "HH", "%M", "mm", "%S", "ss");

  public static DateFormat parse(String text) {
    List<String> tokens =
        TOKEN
            .matcher(
                switch (text) {
                  case "dmy" -> "d/M/yyyy";
                  case "mdy" -> "M/d/yyyy";
                  default -> text;
                })
            .results()
            .map(token -> STRFTIME.getOrDefault(token.group().replace("%-", "%"), token.group()))
            .toList();
    StringBuilder regex = new StringBuilder("^ *");
    Map<Character, String> groups = new HashMap<>();
    for (int i = 0; i < tokens.size(); i++) {
      // People write DD/MM/YYYY as often as Java's dd/MM/yyyy.
      String token =
          groups.size() < 3
              ? tokens.get(i).replace('D', 'd').replace('Y', 'y').replace('m', 'M')
              : tokens.get(i);
      if (groups.size() >= 3
          && String.join("", tokens.subList(i, tokens.size()))
              .matches("(?s)([ T]|'T')(H+|h+|%I):.*")) {
        break;
      }
      if (token.matches("yy|yyyy|M{1,4}|d{1,2}|HH|mm|ss") && !groups.containsKey(token.charAt(0))) {
        groups.put(token.charAt(0), (token.equals("yy") ? "20$" : "$") + (groups.size() + 1));
        regex.append(
            token.startsWith("y")
                ? "([0-9]{" + token.length() + "})"
                : token.startsWith("MMM")
                    ? "([A-Za-z]+)"
                    : isPacked(tokens, i) ? "([0-9]{2})" : "([0-9]{1,2})");
      } else if (token.matches("(?s)[A-Za-z]+|%.+")) {
        groups.clear();
        break;
      } else {
        regex.append(
            token.matches("[-/.]")
                ? "[-/.]"
                : token.replace("'", "").replaceAll("\\p{Punct}", "\\\\$0"));
      }
    }
    if (!groups.keySet().containsAll(List.of('y', 'M', 'd'))) {
      throw new BadText(
          Words.quote(text) + " is not a format of dates",
          "write it like dd/MM/yyyy, %m/%d/%y or yyyyMMddHHmmss, or as dmy or mdy");
    }
    String time =
        groups.containsKey('H')
            ? " "
                + groups.get('H')
                + ":"
                + groups.getOrDefault('m', "00")
                + ":"
                + groups.getOrDefault('s', "00")
            : "";
    return new DateFormat(
        text,
        regex + "($|[^0-9])",
        groups.get('y')
            + "-"
            + groups.get('M')
            + "-"
            + groups.get('d')
            + time
            + "$"
            + (groups.size() + 1));
  }

  /** With nothing between two numbers, each must have all its digits. */
  private static boolean isPacked(List<String> tokens, int at) {
    return IntStream.of(at - 1, at + 1)
        .anyMatch(i -> i >= 0 && i < tokens.size() && tokens.get(i).matches("[A-Za-z]+"));
  }

  @JsonValue
  @Override
  public String toString() {
    return text;
  }
}
