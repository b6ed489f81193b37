package io.firn.core;

import com.google.common.base.Splitter;
import java.text.Normalizer;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Turns the names in files into names of columns. */
public final class Names {
  private static final Pattern NOT_WORD = Pattern.compile("[^\\p{L}\\p{M}\\p{N}_]+");

  private Names() {}

  /** Lower case, with an underscore for each run of spaces and punctuation. */
  public static String tidy(String name) {
    String plain = Normalizer.normalize(name, Normalizer.Form.NFKC).toLowerCase(Locale.ROOT);
    String tidy = String.join("_", Splitter.on(NOT_WORD).omitEmptyStrings().split(plain));
    return tidy.equals("_load") ? "load" : tidy;
  }

  /** What is left of a name without its case, spaces and punctuation. */
  public static String essence(String name) {
    return tidy(name).replace("_", "");
  }

  /** The signs in a name that give its unit, such as $ or %. */
  public static String unit(String name) {
    return name.replaceAll("[^\\p{Sc}%]", "");
  }

  /**
   * A distinct name for each cell of a header: a repeat gets a number, and an empty one its
   * position.
   *
   * @param taken the names of the columns that come before these
   */
  public static List<String> distinct(List<String> header, Collection<String> taken) {
    Set<String> used = new HashSet<>(taken);
    String[] names = new String[header.size()];
    // A name that needs no tidying keeps itself, wherever it stands.
    IntStream.range(0, names.length)
        .filter(
            i ->
                tidy(header.get(i)).equals(header.get(i))
                    && !header.get(i).isEmpty()
                    && used.add(header.get(i)))
        .forEach(i -> names[i] = header.get(i));
    for (int i = 0; i < names.length; i++) {
      String own = tidy(header.get(i));
      String base = own.isEmpty() ? "column_" + (taken.size() + i + 1) : own;
      for (int repeat = 1; names[i] == null; repeat++) {
        String name = repeat == 1 ? base : base + "_" + repeat;
        if (used.add(name)) {
          names[i] = name;
        }
      }
    }
    return List.of(names);
  }
}
