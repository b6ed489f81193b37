package io.firn.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.firn.core.error.Code;
import io.firn.core.error.Problem;
import io.firn.ingest.Receipt;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A missing table is made with types that alter no value. */
class InferenceTest {
  @TempDir static Path root;
  @AutoClose static TestFirn firn;

  @BeforeAll
  static void open() {
    firn = new TestFirn(root, TestFirn.Route.DIRECT);
  }

  /** The second value comes only after the rows that the first guess is made from. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1 | -9223372036854775807 | bigint
          123 | 00123 | string
          1 | +81312345678 | string
          1 | 12345678901234567890 | string
          1 | NA | string
          1 | 12E45 | string
          1 | 12.5 | decimal(18,2)
          1.25 | 1.255 | decimal(18,3)
          1.25 | 12345678901234567.89 | decimal(38,2)
          1.25 | 139.82189295599144 | double
          1.25 | 1e-07 | double
          35.793840935083054 | 0.12345678901234567 | decimal(38,17)
          35.793840935083054 | 007.5 | string
          true | FALSE | boolean
          true | yes | string
          2024-01-05 | 2024/1/6 | date
          2024-01-05 | 2024-02-30 | string
          2024-01-05 | 2024-01-05T10:00:00 | timestamp
          2024-01-05 10:00:00Z | 2024-01-05T10:00+09:00 | timestamptz
          2024-01-05 10:00:00 | 2024-01-05 10:00:00Z | string
          2024-01-05 10:00:00 | 2024-01-05 10:00:00.123456789 | string
          '' | 7 | bigint
          '' | '' | string
          """)
  void theTypeHoldsForTheWholeFile(String usual, String last, String type) {
    String table = firn.newTableName();

    firn.loadText(
        table, "csv", "id,v\n" + ("1," + usual + "\n").repeat(5_000) + "2," + last + "\n");

    assertThat(firn.columnsOf(table)).isEqualTo("id bigint, v " + type);
    assertThat(firn.rows("SELECT count(*) FROM " + table)).containsExactly("5001");
  }

  @Test
  void jsonGivesNestedTypesAndKeysThatComeLate() {
    String table = firn.newTableName();

    firn.loadText(
        table,
        "jsonl",
        "{\"Id\": 1, \"zip\": \"123\", \"at\": \"2024-01-01T00:00:00\", \"geo\": {\"Lat\": 1.5}, \"mixed\": 1}\n"
                .repeat(5_000)
            + "{\"id\": 2, \"geo\": {\"tags\": [true]}, \"mixed\": [1], \"late\": {}}\n");

    assertThat(firn.columnsOf(table))
        .isEqualTo(
            "id bigint, zip string, at timestamp, geo"
                + " struct<lat:decimal(18,2),tags:array<boolean>>, mixed string, late string");
    assertThat(firn.rows("SELECT geo, mixed, late FROM " + table + " WHERE id = 2"))
        .containsExactly("{lat=null, tags=[true]}|[1]|{}");
  }

  @Test
  void headersBecomeDistinctNamesThatTheNextFileMatches() {
    String table = firn.newTableName();
    String header = "Order ID,Price ($),price (€),,注文日,a,A,_load,\n";

    firn.loadText(table, "csv", header + "1,2,3,4,5,6,7,8,\n", "all-text=true");
    firn.loadText(table, "csv", header + "a,b,c,d,e,f,g,h,\n");

    assertThat(firn.columnsOf(table).replace(" string", ""))
        .isEqualTo("order_id, price, price_2, column_4, 注文日, a, a_2, load");
    assertThat(firn.rows("SELECT * FROM " + table))
        .containsExactly("1|2|3|4|5|6|7|8", "a|b|c|d|e|f|g|h");
  }

  @Test
  void allFilesHaveASayAndTheCommonestHeaderWins() {
    String table = firn.newTableName();

    Receipt receipt =
        firn.load(
            table,
            List.of(
                firn.write("README", "Notes\nhello\n"),
                firn.write("1.csv", "a,b\n1,x\n"),
                firn.write("2.csv", "B,A\ny,1.5\n")));

    assertThat(firn.columnsOf(table)).isEqualTo("a decimal(18,2), b string");
    assertThat(receipt.problems()).extracting(Problem::code).containsExactly(Code.COLUMNS_DIFFER);
  }

  @Test
  void aFailedFirstLoadLeavesNoTable() {
    String table = firn.newTableName();

    assertThat(
            firn.refusal(table, "csv", "a,b\n" + "1,2\n".repeat(5_000) + "1,2,3\n").place().line())
        .isEqualTo(5_002);
    assertThat(firn.loadText(table, "csv", "").rows()).isZero();

    assertThatThrownBy(() -> firn.rows("SELECT * FROM " + table))
        .hasMessageContaining("there is no table");
  }
}
