package io.firn.sql.statement;

import static io.firn.core.type.Scalar.STRING;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Multimap;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.type.Field;
import io.firn.sql.query.Statement;
import io.firn.sql.tree.Expr;
import io.firn.sql.tree.Op;
import java.time.Instant;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The values that a condition names, to find them where rows are kept as text: a reject could not
 * be read, so the condition itself cannot be put to it.
 *
 * @param test SQL that holds if the text @, or a {@code key=value} folder of the path #, mentions
 *     them as the condition asks
 * @param isComplete false if the condition also holds for rows that have none of them
 * @param words find each value as a word of its own
 */
public record Mentions(Set<String> values, String test, boolean isComplete, List<Pattern> words) {
  private static final Mentions NONE = new Mentions(Set.of(), "false", false, List.of());
  private static final String SUBJECT = "regexp_like(@,";
  private static final String PATH = "regexp_like(#,";
  private static final String WORD = "[\\p{L}\\p{N}_@.-]";

  /** The letter of an escaped line break or tab is no part of the word that follows it. */
  private static final String WORD_START = "(?:(?<!" + WORD + ")|(?<=\\\\[nrt]))";

  /** How JSON, the prompt's history and SQL write these, as further choices of a regex. */
  private static final Map<String, String> SPELLINGS =
      Map.of("\n", "|\\\\n", "\r", "|\\\\r", "\t", "|\\\\t", "'", "|''");

  /** What is left of an accented letter in Latin-1, once its bytes are read as UTF-8. */
  private static final String UNREADABLE = "|\\x{fffd}";

  /**
   * Reads a condition on a table's columns, or refuses it with its place.
   *
   * @param otherNames those that a column or a field has in files, or had before
   */
  public static Mentions of(
      String condition, List<Field> columns, Multimap<String, String> otherNames, Instant now) {
    Map<String, Expr> row = new LinkedHashMap<>();
    columns.forEach(
        column -> row.put(column.name(), new Expr.Column(column.name(), column.type())));
    Expr typed = Statement.condition(condition, row, now);
    if (typed.isVolatile()) {
      throw new FirnException(
          Code.BAD_SQL,
          Place.of("sql"),
          "the condition is random",
          "name the rows by their values");
    }
    return of(typed, otherNames);
  }

  /** The test, for SQL that gives a row's text and the path of its file. */
  public String in(String text, String path) {
    return test.replace(SUBJECT, SUBJECT.replace("@", text)).replace(PATH, PATH.replace("#", path));
  }

  /** Whether some text has one of the values as a word of its own. */
  public boolean areIn(String text) {
    return words.stream().anyMatch(word -> word.matcher(text).find());
  }

  private static Mentions of(Expr condition, Multimap<String, String> otherNames) {
    if (!(condition instanceof Expr.Call call)) {
      return NONE;
    }
    List<Expr> sides = call.children();
    return switch (call.op()) {
      case AND, OR -> joined(call.op(), sides.stream().map(side -> of(side, otherNames)).toList());
      case EQUAL ->
          joined(
              Op.AND,
              List.of(
                  equality(sides.get(0), sides.get(1), otherNames),
                  equality(sides.get(1), sides.get(0), otherNames)));
      case IN ->
          joined(
              Op.OR,
              sides.stream()
                  .skip(1)
                  .map(choice -> equality(sides.get(0), choice, otherNames))
                  .toList());
      default -> NONE;
    };
  }

  /** A part that names no value is left out, so an AND finds more than it must. */
  private static Mentions joined(Op op, List<Mentions> parts) {
    List<Mentions> known = parts.stream().filter(part -> !part.values.isEmpty()).toList();
    return known.isEmpty()
        ? NONE
        : new Mentions(
            known.stream()
                .flatMap(part -> part.values.stream())
                .collect(Collectors.toCollection(LinkedHashSet::new)),
            known.stream().map(Mentions::test).collect(joining(" " + op + " ", "(", ")")),
            op == Op.AND
                ? parts.stream().anyMatch(Mentions::isComplete)
                : parts.stream().allMatch(Mentions::isComplete),
            known.stream().flatMap(part -> part.words.stream()).toList());
  }

  private static Mentions equality(
      Expr column, Expr constant, Multimap<String, String> otherNames) {
    Expr bare = uncast(column);
    String key =
        bare instanceof Expr.Column whole
            ? whole.name()
            : bare instanceof Expr.Call part && part.op() == Op.FIELD
                ? ((Expr.Literal) part.children().get(1)).text()
                : null;
    if (key == null
        || !(uncast(constant) instanceof Expr.Literal literal)
        || literal.text() == null
        || literal.text().isEmpty()
        || !(literal.type() == STRING || literal.type().isWhole())) {
      return NONE;
    }
    // JSON that has the column's key must have the value there. Any other text may have it
    // anywhere.
    List<String> names = Stream.concat(Stream.of(key), otherNames.get(key).stream()).toList();
    String named = "\"" + anyOf(names, Mentions::escaped) + "\"\\s*:";
    String word = word(literal.type() == STRING ? escaped(literal.text()) : number(literal.text()));
    String regex = "(?s)" + named + "\\s*\"?" + word + "|^(?!.*" + named + ").*" + word;
    String folder =
        "/"
            + anyOf(names, Mentions::inFolder)
            + "="
            + (literal.type() == STRING ? inFolder(literal.text()) : number(literal.text()))
            + "/";
    return new Mentions(
        Set.of(literal.text()),
        "(" + like(SUBJECT, regex) + " OR " + like(PATH, folder) + ")",
        true,
        List.of(Pattern.compile(word)));
  }

  private static String like(String subject, String regex) {
    return subject + " '" + regex.replace("'", "''") + "')";
  }

  /** Matches text as a folder's name may have it. */
  private static String inFolder(String text) {
    return text.codePoints()
        .mapToObj(
            letter ->
                "(?:\\x{%x}|(?i:%s))"
                    .formatted(
                        letter,
                        HexFormat.of()
                            .withPrefix("%")
                            .formatHex(Character.toString(letter).getBytes(UTF_8))))
        .collect(joining());
  }

  private static Expr uncast(Expr value) {
    return value instanceof Expr.Cast cast ? uncast(cast.value()) : value;
  }

  private static String word(String regex) {
    return WORD_START + regex + "(?!" + WORD + ")";
  }

  /** Matches names as a load does, whatever their case, spaces and punctuation. */
  private static String anyOf(List<String> names, UnaryOperator<String> spelling) {
    String between = "(?:[ _.-]|%20)*";
    return names.stream()
        .map(
            name ->
                name.codePoints()
                    .filter(letter -> " _.-".indexOf(letter) < 0)
                    .mapToObj(letter -> spelling.apply(Character.toString(letter)))
                    .collect(joining(between, between, between)))
        .collect(joining("|", "(?i:", ")"));
  }

  /**
   * Matches a whole number with zeros round it, or with its thousands grouped. A comma groups only
   * where something else ends the field, and no part of a time is a number.
   */
  private static String number(String whole) {
    String withCommas = grouped(whole, ",");
    return "(?<!\\d:)(?:%1$s|(?<=[\";|\\t])%2$s|%2$s(?=[\";|\\t]))(?!:\\d)"
        .formatted(grouped(whole, "[.' \\x{a0}\\x{202f}]?"), withCommas);
  }

  private static String grouped(String whole, String mark) {
    String digits = CharMatcher.is('-').removeFrom(whole);
    StringBuilder regex = new StringBuilder(whole.startsWith("-") ? "-0*" : "0*");
    for (int i = 0; i < digits.length(); i++) {
      regex.append(i > 0 && (digits.length() - i) % 3 == 0 ? mark : "");
      regex.append(escaped(digits.substring(i, i + 1)));
    }
    return regex + "(?:\\.0+)?";
  }

  /** Matches a value as it is, and as JSON, CSV or SQL may escape it. */
  private static String escaped(String value) {
    return value
        .codePoints()
        .mapToObj(Character::toString)
        .map(
            letter ->
                letter.matches("[a-zA-Z0-9]")
                    ? "(?:%s|(?i:\\\\u%04x))".formatted(letter, letter.codePointAt(0))
                    : "(?:[\\\\\"]?\\x{%x}|(?i:%s)%s)"
                        .formatted(
                            letter.codePointAt(0),
                            letter.chars().mapToObj("\\\\u%04x"::formatted).collect(joining()),
                            SPELLINGS.getOrDefault(
                                letter, letter.matches("[\\xa0-\\xff]") ? UNREADABLE : "")))
        .collect(joining());
  }
}
