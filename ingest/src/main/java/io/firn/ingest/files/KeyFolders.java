package io.firn.ingest.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.base.Utf8;
import io.firn.engine.Export;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Hive's key=value folders. */
public final class KeyFolders {

  private static final Pattern ESCAPES = Pattern.compile("(%\\p{XDigit}{2})+");

  private KeyFolders() {}

  /** The keys, in lower case, and the values of the folders in a relative path, from the top. */
  public static Map<String, Optional<String>> of(Path file) {
    Map<String, Optional<String>> values = new LinkedHashMap<>();
    asSpelt(file).forEach((key, value) -> values.put(key.toLowerCase(Locale.ROOT), value));
    return values;
  }

  public static Map<String, Optional<String>> asSpelt(Path file) {
    Map<String, Optional<String>> values = new LinkedHashMap<>();
    for (int i = 0; i < file.getNameCount() - 1; i++) {
      List<String> pair = Splitter.on('=').limit(2).splitToList(file.getName(i).toString());
      if (pair.size() == 2 && !pair.get(0).isEmpty()) {
        values.put(
            decode(pair.get(0)),
            Optional.of(pair.get(1))
                .filter(value -> !value.equals(Export.NULL_KEY))
                .map(KeyFolders::decode));
      }
    }
    return values;
  }

  /** A plus and a percent sign that starts no escape stand for themselves. */
  public static String decode(String name) {
    return ESCAPES
        .matcher(name)
        .replaceAll(
            escapes -> {
              byte[] bytes = HexFormat.of().withPrefix("%").parseHex(escapes.group());
              // Hive reads each escape as a character's code.
              return Matcher.quoteReplacement(
                  new String(bytes, Utf8.isWellFormed(bytes) ? UTF_8 : ISO_8859_1));
            });
  }
}
