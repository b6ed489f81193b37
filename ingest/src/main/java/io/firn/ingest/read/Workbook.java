package io.firn.ingest.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Words;
import io.firn.core.project.FileOptions;
import io.firn.sql.convert.Sign;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.dhatim.fastexcel.reader.Cell;
import org.dhatim.fastexcel.reader.CellType;
import org.dhatim.fastexcel.reader.ReadableWorkbook;
import org.dhatim.fastexcel.reader.ReadingOptions;
import org.dhatim.fastexcel.reader.Row;
import org.dhatim.fastexcel.reader.Sheet;
import org.dhatim.fastexcel.reader.SheetVisibility;
import org.jspecify.annotations.Nullable;

/**
 * Writes a sheet of an .xlsx workbook as CSV, a record for each of its rows, so that it is read
 * like any other.
 */
final class Workbook {
  /**
   * A spreadsheet shows 15 digits. Beyond them its arithmetic leaves noise, as in
   * 0.30000000000000004.
   */
  private static final MathContext SHOWN = new MathContext(15);

  private static final DateTimeFormatter DAY_AND_TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss[.SSS]", Locale.ROOT);

  /** What a cell's format makes of its number. */
  private enum Look {
    NUMBER,
    DAY,
    TIME,
    DAY_AND_TIME
  }

  /** Day 0, for all days after the 29 February 1900 that spreadsheets believe in. */
  private static final LocalDateTime EPOCH = LocalDateTime.of(1899, 12, 30, 0, 0);

  private final SourceFile file;
  private final boolean startsIn1904;

  /** Whether text cells have decimal commas, so that number cells must be written with them too. */
  private final boolean decimalComma;

  private final Map<String, Look> looks = new HashMap<>();
  private final Set<Sign> signsInText = EnumSet.noneOf(Sign.class);

  private Workbook(SourceFile file, boolean startsIn1904, boolean decimalComma) {
    this.decimalComma = decimalComma;
    this.file = file;
    this.startsIn1904 = startsIn1904;
  }

  static SourceFile asCsv(SourceFile file, FileOptions options) throws IOException {
    Path csv = file.sibling(".sheet");
    long limit = Limits.unpackedBytes(file.bytes());
    try (ZipFile zip = new ZipFile(file.content().toFile());
        ReadableWorkbook book =
            new ReadableWorkbook(
                file.content().toFile(), new ReadingOptions(hasStyles(zip), false))) {
      if (zip.stream().mapToLong(ZipEntry::getSize).sum() > limit) {
        throw Limits.unpacksTooFar(file.place(), limit);
      }
      Workbook workbook =
          new Workbook(
              file, book.isDate1904(), options.decimalMark() == FileOptions.DecimalMark.COMMA);
      workbook.write(workbook.choose(book, options.sheet()), csv, limit);
      if (!options.allText() && options.decimalMark() == null) {
        workbook.refuseDoubtfulText();
      }
    } catch (IOException | RuntimeException e) {
      Throwables.throwIfInstanceOf(e, FirnException.class);
      throw new FirnException(
              Code.BAD_FILE,
              file.place(),
              "this is not a whole .xlsx workbook: "
                  // The reader cannot name a part that the workbook does not declare.
                  + String.valueOf(Throwables.getRootCause(e).getMessage())
                      .replace("null not found", "a part is missing, such as its styles"),
              "save it again; unpack a zip archive first")
          .because(e);
    }
    return file.derived(csv);
  }

  /** Programs may leave the styles out. Only they tell a day from a number, so doubt means yes. */
  private static boolean hasStyles(ZipFile zip) throws IOException {
    ZipEntry parts = zip.getEntry("[Content_Types].xml");
    if (parts == null || zip.stream().anyMatch(part -> part.getName().contains("styles"))) {
      return true;
    }
    try (InputStream in = zip.getInputStream(parts)) {
      String declared = new String(in.readNBytes(1 << 20), UTF_8);
      return declared.contains("styles+xml") || !declared.contains("Types>");
    }
  }

  private Sheet choose(ReadableWorkbook book, @Nullable String name) throws IOException {
    List<Sheet> candidates = new ArrayList<>();
    for (Sheet sheet : book.getSheets().toList()) {
      try (Stream<Row> rows = sheet.openStream()) {
        if (name == null
            ? sheet.getVisibility() == SheetVisibility.VISIBLE
                && rows.anyMatch(row -> row.getFirstNonEmptyCell().isPresent())
            : sheet.getName().equalsIgnoreCase(name)) {
          candidates.add(sheet);
        }
      }
    }
    if (candidates.size() > 1 || (name != null && candidates.isEmpty())) {
      throw new FirnException(
          Code.BAD_FILE,
          file.place(),
          name == null ? "several sheets hold data" : "there is no sheet " + Words.quote(name),
          "set 'sheet' (--sheet) to one of "
              + Words.quoteAll(book.getSheets().map(Sheet::getName).toList()));
    }
    return candidates.isEmpty() ? book.getFirstSheet() : candidates.get(0);
  }

  private void write(Sheet sheet, Path csv, long limit) throws IOException {
    long written = 0;
    long next = 1;
    try (Stream<Row> rows = sheet.openStream();
        CsvWriter out = CsvWriter.builder().lineDelimiter(LineDelimiter.LF).build(csv)) {
      for (Iterator<Row> all = rows.iterator(); all.hasNext(); next++) {
        Row row = all.next();
        for (; next < Math.min(row.getRowNum(), 1 << 20); next++) {
          out.writeRecord("");
        }
        List<String> cells = row.stream().map(cell -> cell == null ? "" : text(cell, row)).toList();
        int width = cells.size();
        while (width > 0 && cells.get(width - 1).isEmpty()) {
          width--;
        }
        out.writeRecord(cells.subList(0, width));
        written += cells.stream().mapToLong(cell -> cell.length() + 1).sum();
        if (written > limit) {
          throw Limits.unpacksTooFar(file.place(), limit);
        }
      }
    }
  }

  /** Once it is CSV, the text 1.200 cannot be told from the number 1.2. */
  private void refuseDoubtfulText() {
    if (signsInText.contains(Sign.DOUBTFUL_POINT) && signsInText.contains(Sign.DECIMAL_COMMA)) {
      throw new FirnException(
          Code.BAD_FILE,
          file.place(),
          "numbers are kept as text, some with a decimal comma, so a point as in 1.200 may group"
              + " thousands",
          "set 'decimal-mark' (--decimal-mark), or keep the text with --all-text");
    }
  }

  private String text(Cell cell, Row row) {
    if (cell.getValue() instanceof BigDecimal number) {
      String format = requireNonNullElse(cell.getDataFormatString(), "");
      Look look =
          number.signum() < 0 || number.doubleValue() >= 2_958_466
              ? Look.NUMBER
              : looks.computeIfAbsent(
                  cell.getDataFormatId() + " " + format,
                  unused -> look(requireNonNullElse(cell.getDataFormatId(), 0), format));
      return look == Look.NUMBER
          ? number(number, format)
          : time(
              EPOCH
                  .plusDays(startsIn1904 ? 1462 : number.intValue() < 61 ? 1 : 0)
                  .plus(Math.round(number.doubleValue() * 86_400_000), ChronoUnit.MILLIS),
              look,
              number);
    }
    if (cell.getValue() instanceof String words
        && !words.isEmpty()
        && words.length() < 40
        && Character.isDigit(words.charAt(words.length() - 1))) {
      Sign.ofNumber(words, signsInText);
    }
    if (cell.getFormula() != null && cell.getValue() == null && cell.getType() != CellType.ERROR) {
      throw new FirnException(
          Code.BAD_VALUE,
          file.place().atLine(row.getRowNum()),
          "the formula in " + cell.getAddress() + " was saved without its result",
          "open the workbook in a spreadsheet, and save it again");
    }
    return cell.getValue() == null
        ? requireNonNullElse(cell.getRawValue(), "")
        : cell.getValue().toString();
  }

  private static String time(LocalDateTime time, Look look, BigDecimal serial) {
    String whole = DAY_AND_TIME.format(time).replaceFirst("\\.000$", "");
    if (look == Look.TIME && serial.compareTo(BigDecimal.ONE) < 0) {
      return whole.substring(11);
    }
    return look == Look.DAY && whole.endsWith(" 00:00:00") ? whole.substring(0, 10) : whole;
  }

  private String number(BigDecimal stored, String format) {
    BigDecimal value =
        stored.precision() <= SHOWN.getPrecision()
            ? stored
            : BigDecimal.valueOf(stored.doubleValue());
    BigDecimal shown = value.round(SHOWN).stripTrailingZeros();
    if (shown.precision() - shown.scale() > SHOWN.getPrecision()) {
      // The spreadsheet may have cut a long id, so it must not pass for a whole number.
      return Double.toString(value.doubleValue());
    }
    String text = (shown.precision() <= 12 ? shown : value.stripTrailingZeros()).toPlainString();
    return format.matches("0{2,}") && text.matches("[0-9]+")
        ? Strings.padStart(text, format.length(), '0')
        : decimalComma ? text.replace('.', ',') : text;
  }

  private static Look look(int id, String format) {
    // The built-in formats of East Asian dates have an id and no text.
    if ((id >= 27 && id <= 31) || id == 36 || (id >= 50 && id <= 58)) {
      return Look.DAY;
    }
    String letters =
        format
            .toLowerCase(Locale.ROOT)
            .replaceAll("\"[^\"]*\"|\\\\.|_.|\\[(?![hms]+])[^]]*]|general|am/pm", "");
    boolean hasDay = letters.matches(".*[yd].*") || letters.matches("[^hs]*m[^hs]*");
    boolean hasTime = letters.matches(".*[hs].*") || (id >= 32 && id <= 35);
    // [h]:mm is a length of time, which stays a number of days.
    return letters.contains("[")
        ? Look.NUMBER
        : hasDay && hasTime
            ? Look.DAY_AND_TIME
            : hasDay ? Look.DAY : hasTime ? Look.TIME : Look.NUMBER;
  }
}
