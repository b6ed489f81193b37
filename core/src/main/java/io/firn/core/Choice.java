package io.firn.core;

import com.fasterxml.jackson.annotation.JsonValue;
import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** An enum that users spell in lower case with dashes, in YAML, JSON and flags alike. */
public interface Choice {
  String name();

  @JsonValue
  default String word() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  static <E extends Choice> E parse(Class<E> type, String word) {
    List<String> words = words(type);
    if (!words.contains(word)) {
      throw new BadText(
          Words.quote(word) + " is not one of the choices", "use " + String.join(" or ", words));
    }
    return type.getEnumConstants()[words.indexOf(word)];
  }

  static List<String> words(Class<? extends Choice> type) {
    return Arrays.stream(type.getEnumConstants()).map(Choice::word).toList();
  }
}
