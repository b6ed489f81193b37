package io.firn.sql.convert;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.firn.core.type.DataType;
import io.firn.core.type.Scalar;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The way that programs write the values of a type. It is a part of what {@link ValueRules} takes,
 * on which the engine's bare cast gives the same value. So a column that holds nothing else needs
 * no rules, which cost more than the cast.
 */
public sealed interface PlainForm permits PlainNumber, PlainTime, PlainForm.Truth {
  int NONE = -1;

  /**
   * Where the value that starts at a place ends, or {@link #NONE}. The text must go on for 32 bytes
   * after a line break.
   */
  int end(byte[] text, int at);

  /**
   * Empty if the rules must see every value.
   *
   * @param printsBack whether to take only text that the engine would print for its value
   */
  static Optional<PlainForm> of(DataType type, Spelling spelling, boolean printsBack) {
    if (!spelling.rewrites().isEmpty()) {
      return Optional.empty();
    }
    if (type == Scalar.BOOLEAN) {
      return Optional.of(printsBack ? Truth.of("true", "false") : Truth.IN_ANY_CASE);
    }
    return type.isNumber()
        ? PlainNumber.of(type, spelling, printsBack)
        : PlainTime.of(type, spelling, printsBack);
  }

  /** Whether a character can be within a value, and so cannot tell where one ends. */
  static boolean mayHold(char character) {
    return Character.isLetterOrDigit(character) || "+-.: ".indexOf(character) >= 0;
  }

  /** One of some words. */
  record Truth(List<byte[]> words) implements PlainForm {
    private static final Truth IN_ANY_CASE = of("true", "false", "True", "False", "TRUE", "FALSE");

    private static Truth of(String... words) {
      return new Truth(Stream.of(words).map(word -> word.getBytes(US_ASCII)).toList());
    }

    @Override
    public int end(byte[] text, int at) {
      for (byte[] word : words) {
        if (text[at] == word[0]
            && Arrays.equals(text, at, at + word.length, word, 0, word.length)) {
          return at + word.length;
        }
      }
      return NONE;
    }
  }
}
