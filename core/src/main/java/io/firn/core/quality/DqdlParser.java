package io.firn.core.quality;

import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import io.firn.core.quality.Condition.Operand;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Reads DQDL. AWS's own parser needs an ANTLR runtime that clashes with the SQL parser's. */
final class DqdlParser {
  private static final Pattern TOKEN =
      Pattern.compile(
          "\"(?:[^\"\\\\]++|\\\\.)*+\"|#[^\\n]*|[0-9]*\\.?[0-9]+|\\w+|[<>!]=|\\S", Pattern.DOTALL);
  private static final int MAX_DEPTH = 32;

  private final String text;
  private final List<MatchResult> tokens;
  private int next;

  private DqdlParser(String text) {
    this.text = text;
    this.tokens =
        TOKEN.matcher(text).results().filter(token -> !token.group().startsWith("#")).toList();
  }

  /** Reads one rule, or a whole {@code Rules = [...]}. */
  static Rule parse(String text) {
    DqdlParser parser = new DqdlParser(text);
    Rule rule =
        parser.take("Rules")
            ? new Rule.Combined(true, parser.expect("=").list(() -> parser.either(0)))
            : parser.either(0);
    if (parser.next < parser.tokens.size()) {
      throw parser.unexpected("the end of the rule");
    }
    return rule;
  }

  private Rule either(int depth) {
    return joined("or", () -> joined("and", () -> term(depth)));
  }

  private Rule joined(String word, Supplier<Rule> part) {
    List<Rule> parts = new ArrayList<>();
    do {
      parts.add(part.get());
    } while (take(word));
    return parts.size() == 1 ? parts.get(0) : new Rule.Combined(word.equals("and"), parts);
  }

  private Rule term(int depth) {
    if (depth < MAX_DEPTH && take("(")) {
      Rule inner = either(depth + 1);
      expect(")");
      return inner;
    }
    int first = next;
    RuleType type = type();
    List<String> arguments = new ArrayList<>();
    while (arguments.size() < type.fewestArguments
        || (arguments.size() < type.mostArguments && peek().startsWith("\""))) {
      arguments.add(quoted());
    }
    Condition condition = type.hasCondition ? condition() : null;
    String where = take("where") ? quoted() : null;
    Condition threshold = take("with") ? expect("threshold").condition() : null;
    where = where == null && take("where") ? quoted() : where;
    if (threshold != null && (!type.isAboutEachRow() || !threshold.isNumeric())) {
      throw new BadText(
          type + " cannot have this threshold",
          "a threshold is a share of rows, such as 'with threshold > 0.9', on ColumnValues and its"
              + " like");
    }
    if (condition != null && !type.isAboutEachRow() && !condition.isNumeric()) {
      throw new BadText(
          type + " gives a number, so it must be compared with one",
          "write it like: " + type + " ... > 0.9");
    }
    return new Rule.Single(
        text.substring(tokens.get(first).start(), tokens.get(next - 1).end()),
        type,
        arguments,
        condition,
        where,
        threshold);
  }

  private RuleType type() {
    String name = peek();
    List<String> known = Arrays.stream(RuleType.values()).map(RuleType::toString).toList();
    if (!name.matches("\\p{Alpha}+")) {
      throw unexpected("a rule's type");
    }
    if (!known.contains(name)) {
      throw new BadText(
          "the rule type " + Words.quote(name) + " is not supported",
          Words.didYouMean(name, known, "use one of " + String.join(", ", known)));
    }
    next++;
    return List.of(RuleType.values()).get(known.indexOf(name));
  }

  private Condition condition() {
    boolean negated = take("not");
    if (take("between")) {
      return new Condition("between", negated, List.of(operand(), expect("and").operand()));
    }
    if (take("in")) {
      return new Condition("in", negated, list(this::operand));
    }
    if (take("matches")) {
      return new Condition("matches", negated, List.of(new Operand.Text(quoted())));
    }
    String operator = peek();
    if (negated || !operator.matches("[<>]=?|!?=")) {
      throw unexpected("a condition such as > 0, between 1 and 5, in [...] or matches \"...\"");
    }
    next++;
    return new Condition(operator.replace("!", ""), operator.equals("!="), List.of(operand()));
  }

  private Operand operand() {
    if (peek().startsWith("\"")) {
      return new Operand.Text(quoted());
    }
    if (peek().matches("(?i)NULL|EMPTY|WHITESPACES_ONLY")) {
      return Operand.Word.valueOf(tokens.get(next++).group().toUpperCase(Locale.ROOT));
    }
    boolean bracketed = take("(");
    if (bracketed || peek().equals("now")) {
      expect("now").expect("(").expect(")");
      Duration offset =
          take("-") ? length(number()).negated() : take("+") ? length(number()) : Duration.ZERO;
      if (bracketed) {
        expect(")");
      }
      return new Operand.Now(offset);
    }
    BigDecimal number = take("-") ? number().negate() : number();
    return peek().matches("(day|hour|minute)s?")
        ? new Operand.Age(length(number))
        : new Operand.Amount(number);
  }

  private Duration length(BigDecimal amount) {
    if (!peek().matches("(day|hour|minute)s?") || amount.scale() > 0 || amount.precision() > 6) {
      throw unexpected("a whole number of days, hours or minutes");
    }
    return Duration.of(
        amount.longValue(),
        ChronoUnit.valueOf(
            tokens.get(next++).group().replaceFirst("s?$", "s").toUpperCase(Locale.ROOT)));
  }

  private BigDecimal number() {
    if (!peek().matches("[0-9]{0,19}\\.?[0-9]{1,19}")) {
      throw unexpected(
          peek().matches("last|avg|min|max|sum|median|std")
              ? "a constant, since rules that look at earlier loads are not supported"
              : "a number");
    }
    return new BigDecimal(tokens.get(next++).group());
  }

  private String quoted() {
    String token = peek();
    if (token.length() < 2 || !token.startsWith("\"")) {
      throw unexpected("text in double quotes");
    }
    next++;
    return token.substring(1, token.length() - 1).replaceAll("\\\\([\"\\\\])", "$1");
  }

  private <T> List<T> list(Supplier<T> item) {
    expect("[");
    List<T> items = new ArrayList<>();
    do {
      items.add(item.get());
    } while (take(","));
    expect("]");
    return items;
  }

  private String peek() {
    return next < tokens.size() ? tokens.get(next).group() : "";
  }

  private boolean take(String token) {
    boolean found = peek().equals(token);
    next += found ? 1 : 0;
    return found;
  }

  private DqdlParser expect(String token) {
    if (!take(token)) {
      throw unexpected(Words.quote(token));
    }
    return this;
  }

  private BadText unexpected(String wanted) {
    return new BadText(
        "the rule "
            + Words.quote(text)
            + " has "
            + (peek().isEmpty() ? "nothing" : Words.quote(peek()))
            + " where it needs "
            + wanted,
        peek().equals("'")
            ? "put text in double quotes"
            : "write it in DQDL, such as: ColumnValues \"total\" >= 0");
  }
}
