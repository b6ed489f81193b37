package io.firn.workflow.states;

import static com.google.common.base.Preconditions.checkArgument;

import com.dashjoin.jsonata.Functions;
import com.dashjoin.jsonata.Jsonata;
import com.google.common.collect.Iterables;
import com.google.common.primitives.Ints;
import io.firn.workflow.run.Payload;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/**
 * Stands in for the library's functions that cut a character beyond U+FFFF in two, or take
 * quadratic time.
 */
final class JsonataStrings {
  static final Map<String, Object> FUNCTIONS =
      Map.of(
          "substring", function("<s-nn?:s>", JsonataStrings::substring),
          "pad", function("<s-ns?:s>", JsonataStrings::pad),
          "split", function("<s-(sf)n?:a<s>>", JsonataStrings::split));

  private JsonataStrings() {}

  private static Object substring(String text, List<?> given) {
    int[] characters = text.codePoints().toArray();
    long from = number(given, 1, 0);
    int start =
        (int) Math.min(characters.length, from < 0 ? Math.max(0, characters.length + from) : from);
    return new String(
        characters,
        start,
        (int)
            Math.max(0, Math.min(characters.length - start, number(given, 2, characters.length))));
  }

  private static Object pad(String text, List<?> given) {
    long width = number(given, 1, 0);
    checkArgument(
        width >= -Payload.MAX_LENGTH && width <= Payload.MAX_LENGTH,
        "$pad would give more than 16 MiB");
    int[] filler =
        (Iterables.get(given, 2, null) instanceof String own && !own.isEmpty() ? own : " ")
            .codePoints()
            .toArray();
    int[] padding =
        IntStream.range(0, (int) Math.abs(width) - text.codePointCount(0, text.length()))
            .map(i -> filler[i % filler.length])
            .toArray();
    return width < 0
        ? new String(padding, 0, padding.length) + text
        : text + new String(padding, 0, padding.length);
  }

  private static Object split(String text, List<?> given) {
    long limit = number(given, 2, Integer.MAX_VALUE);
    return "".equals(given.get(1))
        ? new ArrayList<>(text.codePoints().limit(limit).mapToObj(Character::toString).toList())
        : Functions.split(text, given.get(1), Ints.saturatedCast(limit));
  }

  private static long number(List<?> given, int index, long otherwise) {
    return Iterables.get(given, index, null) instanceof Number number
        ? number.longValue()
        : otherwise;
  }

  private static Object function(String signature, BiFunction<String, List<?>, Object> body) {
    return new Jsonata.JFunction(
        (input, given) -> given.get(0) instanceof String text ? body.apply(text, given) : null,
        signature);
  }
}
