package io.firn.ingest.read;

import io.firn.core.project.FileOptions;
import io.firn.core.type.DataType;
import io.firn.sql.convert.Rewrite;
import io.firn.sql.convert.Sign;
import io.firn.sql.convert.Spelling;
import java.util.EnumSet;
import java.util.Set;

/**
 * Chooses among the types of number. Until a column settles its decimal mark, its values are read
 * both ways.
 */
final class NumberGuess {
  private static final Set<Sign> ANY_GROUPING =
      EnumSet.of(Sign.PADDING, Sign.GROUPING_SPACES, Sign.GROUPING_COMMAS);

  private final Set<Sign> signs = EnumSet.noneOf(Sign.class);
  private final Digits withPoint = new Digits();
  private final Digits withComma = new Digits();
  private final Digits merged = new Digits();
  private boolean commaIsGiven;

  /** Adds a cell of a CSV file, and says whether it is a number. */
  boolean addText(String text, Guess.Context context) {
    FileOptions.DecimalMark given = context.options().decimalMark();
    commaIsGiven = given == FileOptions.DecimalMark.COMMA;
    Set<Sign> own = EnumSet.noneOf(Sign.class);
    Sign.ofNumber(text, own);
    signs.addAll(own);
    boolean isPlain = own.isEmpty() || own.equals(EnumSet.of(Sign.DECIMAL_POINT));
    boolean asPoint =
        !commaIsGiven && withPoint.add(isPlain ? text : plain(text, FileOptions.DecimalMark.POINT));
    boolean mayBeComma =
        context.mayHaveDecimalCommas()
            && given != FileOptions.DecimalMark.POINT
            && !withComma.isSpoilt();
    return (mayBeComma
            && withComma.add(own.isEmpty() ? text : plain(text, FileOptions.DecimalMark.COMMA)))
        || asPoint;
  }

  /** Adds what JSON says is a number. */
  boolean addJson(String text) {
    return withPoint.addJson(text);
  }

  boolean isInDoubt(Spelling.Custom custom, FileOptions options) {
    return !withPoint.isSpoilt() && Signs.isMarkInDoubt(signs, custom, options);
  }

  void merge(NumberGuess other) {
    merged.merge(other.settled());
  }

  DataType type() {
    return settled().type();
  }

  DataType widen(DataType type) {
    return settled().widen(type);
  }

  // Points alone do not settle it: 192.168.100.200 is no number.
  private Digits settled() {
    Digits all = new Digits();
    all.merge(merged);
    all.merge(commaIsGiven || signs.contains(Sign.DECIMAL_COMMA) ? withComma : withPoint);
    return all;
  }

  private static String plain(String text, FileOptions.DecimalMark mark) {
    return Rewrite.apply(Spelling.forNumbers(ANY_GROUPING, Spelling.Custom.TEXT, mark), text);
  }
}
