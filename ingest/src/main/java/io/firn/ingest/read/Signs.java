package io.firn.ingest.read;

import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.google.common.primitives.Booleans;
import io.firn.core.project.FileOptions;
import io.firn.core.project.TableDefinition;
import io.firn.core.type.DataType;
import io.firn.core.type.Field;
import io.firn.sql.convert.Rewrite;
import io.firn.sql.convert.Sign;
import io.firn.sql.convert.Spelling;
import java.io.IOException;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What one file's values show of how each of its columns is written. */
public final class Signs {
  private static final int FIRST_ROWS = 200;

  private final TableDefinition table;
  private final List<Field> fields;
  private final Spelling.Custom custom;
  private final FileOptions options;
  private final List<Set<Sign>> seen;
  private final boolean[] isNumber;
  private final boolean[] isTime;
  private final BitSet ofFolders = new BitSet();

  /**
   * Starts from what is known already, by column, and from the values of the file's folders.
   *
   * @param names those by which the file knows the table's columns
   */
  public Signs(
      TableDefinition table,
      DataReader file,
      Collection<String> names,
      FileOptions options,
      Map<String, Set<Sign>> known) {
    this.table = table;
    this.fields = table.fields();
    this.isNumber = Booleans.toArray(Lists.transform(fields, field -> field.type().isNumber()));
    this.isTime = Booleans.toArray(Lists.transform(fields, field -> field.type().isTime()));
    this.custom = file.custom();
    this.options = options;
    this.seen =
        fields.stream()
            .<Set<Sign>>map(
                field -> Sets.newEnumSet(known.getOrDefault(field.name(), Set.of()), Sign.class))
            .toList();
    @Nullable String[] constants =
        names.stream().map(name -> file.constant(name).orElse(null)).toArray(String[]::new);
    IntStream.range(0, constants.length)
        .filter(column -> constants[column] != null)
        .forEach(ofFolders::set);
    add(constants);
  }

  public void add(@Nullable String[] row) {
    for (int column = 0; column < row.length; column++) {
      add(column, row[column], seen.get(column));
    }
  }

  /** Reads a file's first rows, and on until no column is in doubt. */
  public void addStartOf(TextReader file, Columns columns) throws IOException {
    AtomicLong rows = new AtomicLong();
    file.read(
        columns,
        new TextReader.Rows() {
          @Override
          public boolean add(
              long line, @Nullable String[] values, boolean isShort, Supplier<String> original) {
            Signs.this.add(values);
            return rows.incrementAndGet() % FIRST_ROWS != 0
                || seen.stream().anyMatch(Signs.this::isInDoubt);
          }
        });
  }

  /** Whether a value that was refused would change how its column is read. */
  public boolean isNews(int column, @Nullable String value) {
    Set<Sign> more = Sets.newEnumSet(seen.get(column), Sign.class);
    add(column, value, more);
    return !more.equals(seen.get(column))
        && !rewrites(column, more).equals(rewrites(column, seen.get(column)));
  }

  public List<Spelling> spellings(Set<String> guessed) {
    return IntStream.range(0, fields.size())
        .mapToObj(
            column ->
                new Spelling(
                    table.zone(),
                    guessed.contains(fields.get(column).name()),
                    rewrites(column, seen.get(column)),
                    options.epochUnit(),
                    custom == Spelling.Custom.RECORDS,
                    false))
        .toList();
  }

  public Map<String, Set<Sign>> byColumn() {
    return IntStream.range(0, fields.size())
        .filter(column -> !seen.get(column).isEmpty())
        .boxed()
        .collect(toMap(column -> fields.get(column).name(), seen::get));
  }

  static boolean isMarkInDoubt(Set<Sign> signs, Spelling.Custom custom, FileOptions options) {
    return options.decimalMark() == null
        && (signs.contains(Sign.DOUBTFUL_COMMA)
            || (signs.contains(Sign.DOUBTFUL_POINT) && custom == Spelling.Custom.SEMICOLONS))
        && Collections.disjoint(
            signs, EnumSet.of(Sign.DECIMAL_POINT, Sign.DECIMAL_COMMA, Sign.GROUPING_POINTS));
  }

  private boolean isInDoubt(Set<Sign> signs) {
    return isMarkInDoubt(signs, custom, options)
        || (signs.contains(Sign.DOUBTFUL_ORDER)
            && options.dateFormat() == null
            && Collections.disjoint(signs, EnumSet.of(Sign.DAY_FIRST, Sign.MONTH_FIRST)));
  }

  private void add(int column, @Nullable String value, Set<Sign> signs) {
    if (value != null && value.length() < 100) {
      if (isNumber[column]) {
        Sign.ofNumber(value, signs);
      } else if (isTime[column]) {
        Sign.ofTime(value, signs);
      }
    }
  }

  private List<Rewrite> rewrites(int column, Set<Sign> signs) {
    DataType type = fields.get(column).type();
    return type.isNumber()
        ? Spelling.forNumbers(
            signs, ofFolders.get(column) ? Spelling.Custom.PROGRAM : custom, options.decimalMark())
        : type.isTime() ? Spelling.forTimes(signs, options) : List.of();
  }
}
