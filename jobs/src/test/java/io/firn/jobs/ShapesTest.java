package io.firn.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.airlift.compress.zstd.ZstdOutputStream;
import io.firn.core.error.Code;
import io.firn.core.type.Field;
import io.firn.jobs.TestFirn.Route;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.dhatim.fastexcel.Worksheet;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Files as they are really saved give the same table as clean ones, whether or not it was declared.
 */
@ParameterizedClass
@EnumSource(Route.class)
class ShapesTest {
  private static final String COLUMNS =
      "columns: {id: bigint, name: string, total: 'decimal(18,2)'}";

  @Parameter Route route;
  @AutoClose TestFirn firn;

  @BeforeEach
  void open(@TempDir Path root) {
    firn = new TestFirn(root, route);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Sales, by day\n\nid,name,total\n1,Ann Lee,2.5\n2,Bo,\n",
        "Sales;;\n;;\nid;name;total\n1;Ann Lee;2,5\n2;Bo;\n",
        "Exported:,2024-01-01\nBy:,Kim\n\nid,name,total\n1,Ann Lee,2.5\n2,Bo,\n",
        "# from the shop\nid\tname\ttotal\n1\tAnn Lee\t2.5\n2\tBo\t\n",
        "sep=|\nid|name|total\n1|Ann Lee|2.5\n2|Bo|\n",
        "id, name, total\n1, Ann Lee, 2.5\n2, \"Bo\", \n",
        "id,name,total\n1,Ann Lee,2.5,\n2,Bo,,\n",
        "id,name,total\n1,  \"Ann Lee\",2.5\n2,\t\"Bo\",\n",
        "1,Ann Lee,2.5\n2,Bo,\n",
        "ＩＤ , Name.,TOTAL\n1,Ann Lee,2.5\n2,Bo,\n"
      })
  void giveTheSameRows(String text) {
    assertLoadsEverywhere(firn.write("a.csv", text));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          name,2023,2024/a,1,2/b,3,4 => --header-line
          id,total/1,2/id,total/3,4 => header is repeated
          id,total/#,kg/1,2/3,4 => units
          id,name,total/1,a,2/2,b,3/Total,,5 => totals
          name,total/a,2/b,3/TOTAL,5 => totals
          name/Smith, Ann/Doe, Bo => 'header-line'
          id,name/1,"a" "b" => quote
          """)
  void thatAreInDoubtAreRefusedByCause(String lines, String reason) {
    assertThat(firn.refusal("db.fresh", "csv", lines.replace('/', '\n') + "\n").render())
        .contains(reason);
  }

  @Test
  void theHeaderLineCanBeGivenAndWhatWasPassedOverIsTold() {
    assertThat(firn.loadText("db.a", "csv", "name,2023,2024\na,1,2\n", "header-line=1").created())
        .extracting(Field::name)
        .containsExactly("name", "2023", "2024");
    assertThat(firn.loadText("db.b", "csv", "a,b\nc,d\n", "header-line=0").rows()).isEqualTo(2);
    assertThat(firn.loadText("db.c", "csv", "Report\n\nid,name\n1,a\n").notes())
        .singleElement()
        .asString()
        .contains("1 title row above the header at line 3");
    assertThat(firn.refusal("db.c", "csv", "Report\n\nid,name\n1,a\nx,b\n").place().line())
        .isEqualTo(5);
    assertThat(firn.refusal("db.c", "csv", "1,a,b\n").cause()).contains("no header");
  }

  @Test
  void aColumnWithNoNameIsKeptOnlyIfItHasValues() {
    assertThat(
            firn.loadText("db.a", "csv", ",id,,name,\n" + ",1,,a,\n".repeat(3000) + ",2,late,b,\n")
                .created())
        .extracting(Field::name)
        .containsExactly("id", "column_3", "name");
    assertThat(firn.rows("SELECT * FROM db.a WHERE id = 2")).containsExactly("2|late|b");
  }

  @Test
  void aTotalThatOtherRowsHaveTooIsData() {
    firn.loadText("db.fresh", "csv", "sex,n\nmale,1\ntotal,1\nfemale,2\ntotal,2\n");
    assertThat(firn.rows("SELECT count(*) FROM db.fresh")).containsExactly("4");
  }

  @Test
  void theFormatThatIsSuggestedForADateReadsIt() {
    String table = firn.table("columns: {day: date}");
    Path file = firn.write("short.csv", "day\n14.02.26\n");
    assertThat(firn.refusal(table, file).fix()).contains("--date-format dd.MM.yy or");
    firn.load(table, file, "date-format=dd.MM.yy");
    assertThat(firn.rows("SELECT day FROM " + table)).containsExactly("2026-02-14");
  }

  @Test
  void aWorkbookNeedsNoStylesUnlessItDeclaresThem() throws IOException {
    Path file =
        workbook(
            "bare.xlsx",
            book -> {
              Worksheet sheet = book.newWorksheet("Data");
              sheet.value(0, 0, "id");
              sheet.value(1, 0, 45_000);
            });
    try (FileSystem zip = FileSystems.newFileSystem(file)) {
      Files.delete(zip.getPath("xl/styles.xml"));
    }
    assertThat(firn.refusal("db.a", file).cause()).contains("not a whole .xlsx workbook");

    try (FileSystem zip = FileSystems.newFileSystem(file)) {
      Path parts = zip.getPath("[Content_Types].xml");
      Files.writeString(parts, Files.readString(parts).replaceAll("<[^>]*styles[^>]*>", ""));
    }
    firn.load("db.a", file);
    assertThat(firn.rows("SELECT * FROM db.a")).containsExactly("45000");
  }

  @Test
  void aWorkbookWithNumbersInTextTakesADecimalMark() throws IOException {
    Path file =
        workbook(
            "text.xlsx",
            book -> {
              Worksheet sheet = book.newWorksheet("Data");
              sheet.value(0, 0, "total");
              sheet.value(0, 1, "count");
              sheet.value(1, 0, "1.234,5");
              sheet.value(1, 1, "1.200");
              sheet.value(2, 0, 1.234);
              sheet.value(2, 1, 7);
            });

    assertThat(firn.refusal("db.a", file).cause()).contains("may group thousands");
    firn.load("db.a", file, "all-text=true");
    assertThat(firn.rows("SELECT * FROM db.a")).containsExactly("1.234,5|1.200", "1.234|7");
    for (String table :
        List.of("db.b", firn.table("columns: {total: 'decimal(9,3)', count: int}"))) {
      firn.load(table, file, "decimal-mark=comma");
      assertThat(firn.rows("SELECT * FROM " + table)).containsExactly("1234.500|1200", "1.234|7");
    }
  }

  @Test
  void tabsWinInATsvFile() {
    assertThat(firn.loadText("db.a", "tsv", "name\tcity, state, land\na\tx, y, z\n").created())
        .extracting(Field::name)
        .containsExactly("name", "city_state_land");
  }

  @Test
  void namesThatDifferOnlyInASignKeepTheirOwnColumns() {
    firn.loadText("db.a", "csv", "Price $,Price €\n1,2\n");
    firn.loadText("db.a", "csv", "Price €,Price $\n20,10\n");
    firn.loadText("db.b", "jsonl", "{\"@timestamp\": \"x\", \"timestamp\": \"y\", \"$\": \"z\"}\n");

    assertThat(firn.rows("SELECT * FROM db.a")).containsExactly("1|2", "10|20");
    assertThat(firn.refusal("db.a", "csv", "Price ¥,Price €\n3,4\n").cause()).contains("'Price ¥'");
    assertThat(firn.rows("SELECT timestamp, timestamp_2, column_3 FROM db.b"))
        .containsExactly("y|x|z");
  }

  @Test
  void aPackedFileIsKnownByItsContent() throws IOException {
    byte[] content = "id,name,total\n1,Ann Lee,2.5\n2,Bo,\n".getBytes(UTF_8);
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new ZstdOutputStream(packed)) {
      out.write(content);
    }
    String table = assertLoadsEverywhere(firn.write("a.csv.zst", packed.toByteArray()));

    assertThat(firn.refusal(table, firn.write("a.csv.gz", TestFirn.gzip(content))).code())
        .isEqualTo(Code.SAME_CONTENT);
    assertThat(
            firn.refusal(
                    table,
                    firn.write(
                        "cut.csv.zst", Arrays.copyOf(packed.toByteArray(), packed.size() - 6)))
                .cause())
        .contains("cut short");
  }

  @Test
  void jsonOfAnyDepthLoads() {
    String deep = "{\"a\":[".repeat(12) + "1" + "],\"b\":1.5}".repeat(12);

    firn.loadText("db.a", "jsonl", deep + "\n");

    assertThat(firn.rows("SELECT a[1].a[1].b FROM db.a")).containsExactly("1.50");
    assertThat(
            firn.refusal("db.b", "jsonl", "{\"a\":" + "[".repeat(500) + "]".repeat(500) + "}")
                .code())
        .isEqualTo(Code.OVER_LIMIT);
    assertThat(firn.refusal("db.b", "csv", "a,".repeat(2_001) + "a\n").code())
        .isEqualTo(Code.OVER_LIMIT);
  }

  @Test
  void aWorkbookGivesWhatItsCellsShow() throws IOException {
    Path file =
        workbook(
            "a.xlsx",
            book -> {
              Worksheet sheet = book.newWorksheet("Data");
              book.newWorksheet("Empty");
              sheet.value(0, 0, "Sales");
              List<String> header = List.of("zip", "total", "day", "at", "paid", "note");
              header.forEach(name -> sheet.value(2, header.indexOf(name), name));
              sheet.value(3, 0, 123);
              sheet.style(3, 0).format("00000").set();
              sheet.value(3, 1, 0.1 + 0.2);
              sheet.value(3, 2, LocalDate.of(2024, 1, 5));
              sheet.style(3, 2).format("d/m/yy").set();
              sheet.value(3, 3, LocalDateTime.of(2024, 1, 5, 10, 30, 1));
              sheet.style(3, 3).format("yyyy-mm-dd hh:mm").set();
              sheet.value(3, 4, true);
              sheet.value(3, 5, "two\nlines");
              sheet.value(5, 0, "x");
              sheet.value(5, 1, 1.234);
            });

    assertThat(firn.load("db.a", file).paddedRows()).isZero();

    assertThat(firn.columnsOf("db.a"))
        .isEqualTo(
            "zip string, total decimal(18,3), day date, at timestamp, paid boolean, note string");
    assertThat(firn.rows("SELECT * FROM db.a"))
        .containsExactly(
            "00123|0.300|2024-01-05|2024-01-05 10:30:01.000|true|two\nlines",
            "x|1.234|NULL|NULL|NULL|NULL");
    String numbers =
        firn.table(
            "columns: {zip: int, total: double, day: date, at: timestamp, paid: boolean, note:"
                + " string}");
    assertThat(firn.refusal(numbers, file).render()).contains("a.xlsx:6, column zip");
  }

  @Test
  void aWorkbookInDoubtIsRefused() throws IOException {
    Path two =
        workbook(
            "two.xlsx",
            book ->
                List.of("North", "South")
                    .forEach(
                        name -> {
                          Worksheet sheet = book.newWorksheet(name);
                          sheet.value(0, 0, "id");
                          sheet.value(1, 0, name.equals("North") ? 1 : Math.pow(2, 60));
                        }));
    String table = firn.table("columns: {id: bigint}");

    assertThat(firn.refusal(table, two).fix()).contains("'North', 'South'");
    assertThat(firn.refusal(table, two, "sheet=South").cause())
        .contains("digits may have been cut");
    assertThat(
            firn.refusal(table, firn.write("cut.xlsx", Arrays.copyOf(Files.readAllBytes(two), 900)))
                .code())
        .isEqualTo(Code.BAD_FILE);
    assertThat(firn.load(table, two, "sheet=north").rows()).isEqualTo(1);
  }

  private Path workbook(String name, Consumer<org.dhatim.fastexcel.Workbook> fill)
      throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (var book = new org.dhatim.fastexcel.Workbook(out, "test", "1.0")) {
      fill.accept(book);
    }
    return firn.write(name, out.toByteArray());
  }

  private String assertLoadsEverywhere(Path file) {
    String declared = firn.table(COLUMNS);
    for (String table : List.of(declared, firn.newTableName())) {
      assertThat(firn.load(table, file).problems()).isEmpty();
      assertThat(firn.rows("SELECT * FROM " + table + " ORDER BY 1"))
          .containsExactly("1|Ann Lee|2.50", "2|Bo|NULL");
    }
    return declared;
  }
}
