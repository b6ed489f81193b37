package io.firn.workflow.states;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.firn.core.ExactJson;
import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a call of an intrinsic function, such as {@code States.Format('{}', $.name)}. */
final class IntrinsicParser {
  private static final int MAX_DEPTH = 32;
  private static final Pattern NAME = Pattern.compile("States\\.(\\w+)\\s*\\(");
  private static final Pattern WORD =
      Pattern.compile("null|true|false|-?(0|[1-9][0-9]*)(\\.[0-9]+)?([eE][-+]?[0-9]{1,3})?");

  /** A string in quotes. Its pieces lie between the pairs of braces that are not escaped. */
  private record Literal(List<String> pieces) implements Formula {
    @Override
    public JsonNode evaluate(Bindings bindings) {
      return TextNode.valueOf(String.join("{}", pieces));
    }
  }

  private final String text;
  private int at;

  private IntrinsicParser(String text) {
    this.text = text;
  }

  /** Reads a path or a call. */
  static Formula parse(String text) {
    if (text.startsWith("$")) {
      return PathFormula.parse(text);
    }
    IntrinsicParser parser = new IntrinsicParser(text.strip());
    Formula call = parser.call(0);
    if (parser.at < parser.text.length()) {
      throw parser.expected("its end");
    }
    return call;
  }

  private Formula call(int depth) {
    Matcher name = NAME.matcher(text).region(at, text.length());
    if (!name.lookingAt() || depth > MAX_DEPTH) {
      throw expected(
          depth == 0
              ? "$ or States."
              : depth > MAX_DEPTH
                  ? "a call that nests less deeply"
                  : "a string in single quotes, a number, a path or a call");
    }
    at = name.end();
    Intrinsic function = Intrinsic.named(name.group(1));
    List<Formula> arguments = new ArrayList<>();
    while (!skip(')')) {
      if (!arguments.isEmpty() && !skip(',')) {
        throw expected("a comma or )");
      }
      arguments.add(argument(depth));
    }
    function.requireArity(arguments.size());
    if (function == Intrinsic.FORMAT && arguments.get(0) instanceof Literal template) {
      return bindings ->
          function.attempt(
              () ->
                  Intrinsic.format(
                      template.pieces, values(arguments.subList(1, arguments.size()), bindings)));
    }
    return bindings -> function.attempt(() -> function.apply(values(arguments, bindings)));
  }

  private static List<JsonNode> values(List<Formula> arguments, Bindings bindings) {
    return arguments.stream().map(argument -> argument.evaluate(bindings)).toList();
  }

  private Formula argument(int depth) {
    if (skip('\'')) {
      return literal();
    }
    if (text.startsWith("$", at)) {
      return path();
    }
    Matcher word = WORD.matcher(text).region(at, text.length());
    if (word.lookingAt()) {
      at = word.end();
      return new Formula.Constant(ExactJson.parse(word.group()));
    }
    return call(depth + 1);
  }

  private Literal literal() {
    List<String> pieces = new ArrayList<>();
    StringBuilder piece = new StringBuilder();
    for (; !text.startsWith("'", at); at++) {
      if (at >= text.length()) {
        throw expected("a closing quote");
      } else if (text.startsWith("{}", at)) {
        pieces.add(piece.toString());
        piece.setLength(0);
        at++;
      } else if (text.charAt(at) == '\\'
          && (++at == text.length() || "'{}\\".indexOf(text.charAt(at)) < 0)) {
        throw expected("one of ' { } \\ after the backslash");
      } else {
        piece.append(text.charAt(at));
      }
    }
    at++;
    pieces.add(piece.toString());
    return new Literal(pieces);
  }

  private Formula path() {
    int start = at;
    char quote = 0;
    for (int open = 0; at < text.length(); at++) {
      char c = text.charAt(at);
      if (quote != 0) {
        at += c == '\\' ? 1 : 0;
        quote = c == quote ? 0 : quote;
      } else if (open == 0 && (c == ',' || c == ')')) {
        break;
      } else {
        open += c == '(' || c == '[' ? 1 : c == ')' || c == ']' ? -1 : 0;
        quote = c == '\'' || c == '"' ? c : 0;
      }
    }
    at = Math.min(at, text.length());
    return PathFormula.parse(text.substring(start, at).strip());
  }

  /** Steps over spaces, and over a character if it is next. */
  private boolean skip(char wanted) {
    while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
      at++;
    }
    boolean isNext = at < text.length() && text.charAt(at) == wanted;
    at += isNext ? 1 : 0;
    return isNext;
  }

  private BadText expected(String what) {
    return new BadText(
        Words.quote(text) + " is neither a JSONPath nor a call of an intrinsic function",
        "write " + what + " at character " + (at + 1));
  }
}
