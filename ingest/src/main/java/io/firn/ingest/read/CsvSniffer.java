package io.firn.ingest.read;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Words;
import io.firn.core.project.FileOptions;
import io.firn.core.project.TableDefinition;
import io.firn.core.type.Field;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Finds a CSV file's delimiter and header. It skips a row or does without a header only on
 * evidence, and says so in the receipt.
 */
record CsvSniffer(TextFile text, FileOptions options, Columns table) {
  /** In a tie the rarer character is the likelier delimiter. */
  private static final List<Character> DELIMITERS = List.of('\t', '|', ';', ',');

  private static final int ROWS_LOOKED_AT = 200;
  private static final int MOST_TITLE_ROWS = 30;
  private static final int GLANCE_LENGTH = 2048;
  private static final Pattern SEP_LINE = Pattern.compile("\"?sep=([^\\r\\n])\"?\\1*\\R");
  private static final Pattern NUMBER = Pattern.compile("[-+]?\\p{Sc}?[0-9][0-9.,]*%?");
  private static final Pattern DAY =
      Pattern.compile("[0-9]{1,4}[-/.年][0-9]{1,2}[-/.月][0-9]{1,4}.*");

  private enum Look {
    EMPTY,
    NUMBER,
    DAY,
    WORDS
  }

  /** A row that is not blank. */
  private record Line(
      long number, List<String> cells, boolean allQuoted, boolean spaced, boolean followsBlank) {
    long filled() {
      return cells.stream().filter(cell -> !cell.isBlank()).count();
    }

    Look look(int cell) {
      String value = cell < cells.size() ? cells.get(cell).strip() : "";
      return value.isEmpty()
          ? Look.EMPTY
          : DAY.matcher(value).matches()
              ? Look.DAY
              : NUMBER.matcher(value).matches() ? Look.NUMBER : Look.WORDS;
    }

    IntStream typedCells() {
      return IntStream.range(0, cells.size())
          .filter(cell -> look(cell) == Look.NUMBER || look(cell) == Look.DAY);
    }
  }

  CsvLayout ofSheet() throws IOException {
    return layout(',', 0, true);
  }

  CsvLayout ofText(boolean namedTsv) throws IOException {
    String glance = text.head(GLANCE_LENGTH);
    String head = isPlain(lines(new StringReader(glance), ',', 0, false)) ? glance : text.head();
    if (head.lines().limit(1).anyMatch(line -> line.matches("(?s).*[\\x00-\\x08].*"))
        || head.startsWith("```")) {
      throw new FirnException(
          Code.BAD_FILE,
          text.file().place().atLine(1),
          head.startsWith("`")
              ? "the text is inside a Markdown code fence"
              : "this is not text in " + text.encoding(),
          head.startsWith("`")
              ? "remove the lines of backticks"
              : "load CSV, JSON, Parquet or .xlsx; for UTF-16 without a byte order mark, set"
                  + " 'encoding'");
    }
    Matcher hint = SEP_LINE.matcher(head);
    int hintLines = hint.lookingAt() ? 1 : 0;
    if (options.delimiter() != null || hintLines > 0 || (namedTsv && head.contains("\t"))) {
      return layout(
          options.delimiter() != null
              ? options.delimiter().character()
              : hintLines > 0 ? hint.group(1).charAt(0) : '\t',
          hintLines,
          false);
    }
    char best = ',';
    long bestScore = 0;
    List<Character> present = DELIMITERS.stream().filter(mark -> head.indexOf(mark) >= 0).toList();
    for (char delimiter : present.equals(List.of(best)) ? List.<Character>of() : present) {
      long score = score(lines(new StringReader(head), delimiter, 0, false));
      if (score > bestScore) {
        best = delimiter;
        bestScore = score;
      }
    }
    return layout(best, 0, false);
  }

  /** Best is a header that names the table's columns; next, one whose width most rows have. */
  private long score(List<Line> lines) {
    Line header = lines.isEmpty() ? null : lines.get(start(lines));
    return header == null || (header.cells.size() == 1 && known(header) == 0)
        ? 0
        : known(header) * ROWS_LOOKED_AT
            + lines.stream().filter(line -> line.cells.size() == header.cells.size()).count();
  }

  private CsvLayout layout(char delimiter, int hintLines, boolean ofSheet) throws IOException {
    List<Line> lines = text.read(content -> lines(content, delimiter, hintLines, ofSheet));
    if (lines.isEmpty()) {
      // If the first row is broken, reading it says how.
      text.read(content -> records(content, delimiter, ofSheet).skipAll());
      return new CsvLayout(delimiter, false, List.of(), 0, 1, 0, false, false, ofSheet);
    }
    int start = start(lines);
    Line first = lines.get(start);
    List<Line> body = lines.subList(start + 1, lines.size());
    boolean hasHeader =
        options.headerLine() == null
            ? known(first) > 0 || isHeader(first, body)
            : options.headerLine() > 0;
    List<String> header =
        new ArrayList<>(first.spaced ? Lists.transform(first.cells, String::strip) : first.cells);
    int widest = lines.stream().skip(start).mapToInt(line -> line.cells.size()).max().orElseThrow();
    // A delimiter that ends every row, and not the header, is no field.
    if (ofSheet
        || (body.size() > 1
            && body.stream()
                .allMatch(
                    line ->
                        line.cells.size() == widest
                            && line.cells.stream()
                                .skip(first.cells.size())
                                .allMatch(String::isEmpty)))) {
      header.addAll(Collections.nCopies(widest - header.size(), ""));
    }
    if (header.size() > TableDefinition.MAX_COLUMNS) {
      throw Limits.tooManyColumns(text.file().place().atLine(first.number));
    }
    return new CsvLayout(
        delimiter,
        isUnquoted(ofSheet),
        hasHeader ? header : namesByPosition(header.size(), first),
        hasHeader ? first.number : 0,
        first.number,
        start,
        first.allQuoted,
        first.spaced,
        ofSheet);
  }

  private List<String> namesByPosition(int width, Line first) {
    if (table.size() == 0) {
      return IntStream.rangeClosed(1, width).mapToObj(position -> "column_" + position).toList();
    }
    if (table.expected().size() == width) {
      return table.expected();
    }
    if (table.size() != width) {
      throw new FirnException(
          Code.COLUMNS_DIFFER,
          text.file().place().atLine(first.number),
          "the file has no header, and its "
              + Words.count(width, "field")
              + " cannot stand for the table's "
              + Words.count(table.size(), "column"),
          "give it a header, or all the columns in the table's order");
    }
    return table.fields().stream().map(Field::name).toList();
  }

  /** The index of the first line that is not a title. */
  private int start(List<Line> lines) {
    Integer given = options.headerLine();
    if (given != null) {
      return IntStream.range(0, lines.size())
          .filter(i -> lines.get(i).number >= given)
          .findFirst()
          .orElseThrow(
              () ->
                  new FirnException(
                      Code.BAD_FILE,
                      text.file().place(),
                      "there is no header at line " + given,
                      "set 'header-line' to a line among the first "
                          + ROWS_LOOKED_AT
                          + " that hold anything"));
    }
    if (namesAll(lines.get(0))) {
      return 0;
    }
    for (int i = 1; i < Math.min(lines.size(), MOST_TITLE_ROWS); i++) {
      Line candidate = lines.get(i);
      List<Line> titles = lines.subList(0, i);
      boolean isNamed =
          2 * known(candidate) > Math.min(table.size(), candidate.filled())
              && titles.stream().allMatch(title -> known(title) < known(candidate));
      boolean areSparse =
          titles.stream()
              .allMatch(
                  title ->
                      title.filled() == 1
                          || 2 * title.filled() <= candidate.filled()
                          || (title.filled() == 2 && (candidate.followsBlank || isNamed)));
      boolean looksLikeHeader =
          candidate.filled() > titles.get(0).filled()
              && candidate.typedCells().count() == 0
              && known(titles.get(0)) == 0
              && titles.get(0).look(0) != Look.EMPTY
              && (candidate.followsBlank
                  || titles.get(0).cells.size() == candidate.cells.size()
                  || contrasts(candidate, lines.subList(i + 1, lines.size())));
      if (areSparse && (isNamed || looksLikeHeader)) {
        return i;
      }
    }
    return 0;
  }

  /**
   * A first row is data if it has numbers or dates, and only where the rows below have them too.
   */
  private boolean isHeader(Line first, List<Line> body) {
    int[] typed = first.typedCells().toArray();
    if (typed.length == 0
        || contrasts(first, body)
        || IntStream.of(typed)
            .anyMatch(
                cell ->
                    !body.isEmpty()
                        && body.stream().noneMatch(line -> line.look(cell) == first.look(cell))
                        && body.stream().anyMatch(line -> line.look(cell) != Look.EMPTY))) {
      return true;
    }
    boolean couldBeNames =
        IntStream.of(typed)
            .allMatch(cell -> first.cells.get(cell).strip().matches("(19|20)[0-9]{2}|" + cell));
    if (couldBeNames
        && !table.fields().stream()
            .findFirst()
            .filter(field -> field.name().equals("column_1"))
            .isPresent()) {
      throw new FirnException(
          Code.BAD_FILE,
          text.file().place().atLine(first.number),
          "this row could be a header or data: " + Words.quoteAll(first.cells),
          "set 'header-line' (--header-line) to "
              + first.number
              + " if it is the header, or to 0 if there is none");
    }
    return false;
  }

  /** Whether some column has numbers or dates below a cell of another look. */
  private static boolean contrasts(Line top, List<Line> body) {
    return IntStream.range(0, top.cells.size())
        .anyMatch(
            cell -> {
              Set<Look> below =
                  body.stream()
                      .map(line -> line.look(cell))
                      .filter(look -> look != Look.EMPTY)
                      .collect(toSet());
              return !below.isEmpty()
                  && !below.contains(Look.WORDS)
                  && top.look(cell) != Look.EMPTY
                  && !below.contains(top.look(cell));
            });
  }

  /** Nothing further down can change the reading of the table's own header above a full row. */
  private boolean isPlain(List<Line> lines) {
    return lines.size() == 2
        && options.headerLine() == null
        && lines.get(0).cells.size() == lines.get(1).cells.size()
        && namesAll(lines.get(0));
  }

  private boolean namesAll(Line line) {
    int expected = table.expected().size();
    return expected > 1 && known(line) >= expected;
  }

  private long known(Line line) {
    return table.size() == 0
        ? 0
        : line.cells.stream()
            .filter(cell -> !cell.isBlank() && cell.length() < 300 && table.isNameOf(cell))
            .count();
  }

  /** The text that is made from a sheet has quotes, whatever a job's other files have. */
  private boolean isUnquoted(boolean ofSheet) {
    return options.unquoted() && !ofSheet;
  }

  private CsvRecords records(Reader content, char delimiter, boolean ofSheet) {
    return new CsvRecords(content, delimiter, isUnquoted(ofSheet), ofSheet, text.file().place());
  }

  private List<Line> lines(Reader content, char delimiter, int hintLines, boolean ofSheet) {
    List<Line> lines = new ArrayList<>();
    CsvRecords records = records(content, delimiter, ofSheet);
    long length = 0;
    try {
      for (long next = 1;
          lines.size() < ROWS_LOOKED_AT
              && (ofSheet || !isPlain(lines))
              && (length < TextFile.HEAD_LENGTH || lines.size() < 5)
              && records.next(); ) {
        List<String> cells = List.copyOf(records.cells());
        length += cells.stream().mapToLong(cell -> cell.length() + 1).sum();
        if (records.line() > hintLines && cells.stream().anyMatch(cell -> !cell.isBlank())) {
          boolean spaced =
              !ofSheet
                  && cells.stream().anyMatch(cell -> cell.startsWith(" "))
                  && IntStream.range(1, cells.size())
                      .allMatch(cell -> records.isQuoted(cell) || cells.get(cell).startsWith(" "))
                  && !cells.get(0).startsWith(" ");
          lines.add(
              new Line(
                  records.line(),
                  cells,
                  IntStream.range(0, cells.size()).allMatch(records::isQuoted),
                  spaced,
                  records.line() > next));
          next =
              records.line()
                  + 1
                  + (ofSheet
                      ? 0
                      : cells.stream()
                          .filter(cell -> cell.contains("\n") || cell.contains("\r"))
                          .mapToLong(cell -> cell.lines().count() - 1)
                          .sum());
        }
      }
      return lines;
    } catch (FirnException wrongDelimiterOrCutShort) {
      return lines;
    }
  }
}
