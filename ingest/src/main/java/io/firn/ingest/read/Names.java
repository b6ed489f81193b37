package io.firn.ingest.read;

import com.google.common.base.Splitter;
import io.firn.core.project.TableDefinition;
import java.text.Normalizer;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Turns the names in files into names of columns. */
final class Names {
  private static final Pattern NOT_WORD = Pattern.compile("[^\\p{L}\\p{M}\\p{N}_]+");

  private Names() {}

  /** Lower case, with an underscore for each run of spaces and punctuation. */
  static String tidy(String name) {
    String plain = Normalizer.normalize(name, Normalizer.Form.NFKC).toLowerCase(Locale.ROOT);
    String tidy = String.join("_", Splitter.on(NOT_WORD).omitEmptyStrings().split(plain));
    return tidy.equals(TableDefinition.LOAD_COLUMN) ? "load" : tidy;
  }

  /** What is left of a name without its case, spaces and punctuation. */
  static String essence(String name) {
    return tidy(name).replace("_", "");
  }

  /**
   * A distinct name for each cell of a header: a repeat gets a number, and an empty one its
   * position.
   */
  static List<String> distinct(List<String> header) {
    List<String> tidy = header.stream().map(Names::tidy).toList();
    Set<String> given = new HashSet<>(tidy);
    Set<String> names = new LinkedHashSet<>();
    for (String own : tidy) {
      String base = own.isEmpty() ? "column_" + (names.size() + 1) : own;
      String name = base;
      for (int repeat = 2;
          names.contains(name) || (!name.equals(own) && given.contains(name));
          repeat++) {
        name = base + "_" + repeat;
      }
      names.add(name);
    }
    return List.copyOf(names);
  }
}
