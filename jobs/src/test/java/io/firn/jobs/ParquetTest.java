package io.firn.jobs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.firn.core.error.Code;
import io.firn.core.error.Problem;
import io.firn.ingest.Receipt;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.NullType;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParquetTest {
  @AutoClose TestFirn firn;

  @BeforeEach
  void open(@TempDir Path root) {
    firn = new TestFirn(root);
  }

  @Test
  void aNewTableTakesTheFilesTypes() throws SQLException {
    Path file =
        firn.parquet(
            "a.parquet",
            """
            SELECT 1::TINYINT AS "Small One", 18446744073709551615::UBIGINT AS big, 1.5::FLOAT AS f, TIMESTAMP_NS '2024-01-01 01:02:03.000004' AS ns,
              TIMESTAMPTZ '2024-01-01 00:00:00+09' AS tz, TIME '10:00:00' AS t, '\\xFF'::BLOB AS b, [{'A b': 1.5, 'd': DATE '2024-01-01'}, NULL] AS list, MAP {'k': [1]} AS m, 7 AS file_index\
            """);

    assertThat(firn.load("db.a", file).problems()).isEmpty();

    assertThat(firn.columnsOf("db.a"))
        .isEqualTo(
            "small_one int, big decimal(20,0), f float, ns timestamp, tz timestamptz, t string, b"
                + " binary, list array<struct<a_b:decimal(2,1),d:date>>, m"
                + " map<string,array<int>>, file_index int");
    assertThat(firn.rows("SELECT * FROM db.a"))
        .containsExactly(
            "1|18446744073709551615|1.5|2024-01-01 01:02:03.000004|2023-12-31 15:00:00.000"
                + " UTC|10:00:00|ff|[{a_b=1.5, d=2024-01-01}, null]|{k=[1]}|7");
  }

  @Test
  void valuesOfOtherTypesConvertWhereNothingIsLost() throws Exception {
    String table =
        firn.table(
            "columns: {n: int, d: 'decimal(6,2)', day: date, at: timestamp, s:"
                + " 'struct<x:bigint,y:string>'}, zone: Asia/Tokyo");
    Path file =
        firn.parquet(
            "a.parquet",
            "SELECT {'Y': 1.50, 'x': 1} AS s, 3.0::DOUBLE AS N, 0.1::DOUBLE AS d, TIMESTAMP"
                + " '2024-01-01' AS day, TIMESTAMPTZ '2024-01-01 00:00:00+00' AS \"at\"");

    firn.load(table, firn.write("a.parquet.gz", TestFirn.gzip(Files.readAllBytes(file))));

    assertThat(firn.rows("SELECT * FROM " + table))
        .containsExactly("3|0.10|2024-01-01|2024-01-01 09:00:00.000|{x=1, y=1.50}");
  }

  @Test
  void aValueThatWouldChangeFailsWithItsRow() throws SQLException {
    String numbers = firn.table("columns: {v: int}");
    String times = firn.table("columns: {v: timestamp}");

    assertThat(
            firn.refusal(
                    numbers, firn.parquet("a.parquet", "SELECT unnest([1, 2, 2.5])::DOUBLE AS v"))
                .render())
        .contains(":3, column v", "'2.5'");
    assertThat(
            firn.refusal(
                    times,
                    firn.parquet(
                        "b.parquet", "SELECT TIMESTAMP_NS '2024-01-01 00:00:00.000000001' AS v"))
                .cause())
        .contains("microseconds");
    assertThat(
            firn.refusal(times, firn.parquet("c.parquet", "SELECT TIMESTAMP 'infinity' AS v"))
                .cause())
        .contains("'infinity'");
  }

  @Test
  void aFieldThatTheTableLacksIsNotDropped() throws SQLException {
    String table = firn.table("columns: {s: 'struct<x:int>'}");

    assertThat(
            firn.refusal(table, firn.parquet("a.parquet", "SELECT {'x': 1, 'y': 2} AS s")).code())
        .isEqualTo(Code.COLUMNS_DIFFER);
  }

  @Test
  void namesInAnyScriptAndTextForBinaryArriveAsTheyAre() throws SQLException {
    firn.load("db.a", firn.parquet("a.parquet", "SELECT {'Éa': 3, 'Имя': 'x'} AS s"));
    String table = firn.table("columns: {b: binary, n: bigint}");
    firn.load(table, firn.parquet("b.parquet", "SELECT 'abcd' AS b, 1e16::DOUBLE AS n"));

    assertThat(firn.rows("SELECT * FROM db.a")).containsExactly("{éa=3, имя=x}");
    assertThat(firn.rows("SELECT * FROM " + table))
        .containsExactly("61 62 63 64|10000000000000000");
  }

  @Test
  void damagedFilesFailAlone() throws Exception {
    String table = firn.table("columns: {v: bigint}");
    Path good = firn.parquet("good.parquet", "SELECT range AS v FROM range(1000)");
    byte[] bytes = Files.readAllBytes(good);
    Path cut = firn.write("cut.parquet", Arrays.copyOf(bytes, 500));
    Arrays.fill(bytes, 4, 40, (byte) 0xff);

    Receipt receipt =
        firn.load(
            table,
            List.of(
                cut,
                firn.write("garbled.parquet", bytes),
                good,
                firn.parquet("more.parquet", "SELECT 5::BIGINT AS v")));

    assertThat(receipt.problems())
        .extracting(Problem::code)
        .containsExactly(Code.BAD_FILE, Code.BAD_FILE);
    assertThat(firn.rows("SELECT _load, count(*) FROM " + table + " GROUP BY 1 ORDER BY 1"))
        .containsExactly("3|1000", "4|1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1::BIGINT | 2.5::DOUBLE | k double",
        "1.5::DECIMAL(2,1) | 123.456::DECIMAL(6,3) | k decimal(6,3)"
      })
  void aNewColumnHoldsTheValuesOfAllFiles(String first, String second, String column)
      throws Exception {
    Receipt receipt =
        firn.load(
            "db.both",
            List.of(
                firn.parquet("0.parquet", "SELECT " + first + " AS k"),
                firn.parquet("1.parquet", "SELECT " + second + " AS k")));
    assertThat(receipt.rows()).isEqualTo(2);
    assertThat(firn.columnsOf("db.both")).isEqualTo(column);
  }

  @Test
  void aColumnOfTheNullTypeLeavesItsTypeToOtherFiles() throws Exception {
    Path nulls = firn.parquet("0.parquet", "SELECT NULL::INT AS k");
    Footers.change(
        nulls,
        footer ->
            footer
                .getSchema()
                .get(1)
                .setConverted_type(null)
                .setLogicalType(LogicalType.UNKNOWN(new NullType())));
    firn.load("db.both", List.of(nulls, firn.parquet("1.parquet", "SELECT unnest([9, 10]) AS k")));
    assertThat(firn.rows("SELECT max(k), count(*) FROM db.both")).containsExactly("10|3");
  }

  @Test
  void aNewTableHoldsWhatEachOfItsFilesStates() throws SQLException {
    List<Path> files =
        List.of(
            firn.parquet(
                "1.parquet",
                "SELECT DATE '2024-01-01' AS d, TIMESTAMP '2024-01-01 01:00:00' AS t, {'a b': 1} AS"
                    + " s"),
            firn.parquet(
                "2.parquet",
                "SELECT TIMESTAMP '2024-01-02 03:00:00' AS d, TIMESTAMPTZ '2024-01-02 09:00:00+09'"
                    + " AS t, {'a_b': 2} AS s"));

    assertThat(firn.load("db.t", files).problems()).isEmpty();

    assertThat(firn.columnsOf("db.t")).isEqualTo("d timestamp, t timestamptz, s struct<a_b:int>");
    assertThat(firn.rows("SELECT d, t, s.a_b FROM db.t ORDER BY 1"))
        .containsExactly(
            "2024-01-01 00:00:00.000|2024-01-01 01:00:00.000 UTC|1",
            "2024-01-02 03:00:00.000|2024-01-02 00:00:00.000 UTC|2");
  }

  @Test
  void aFileThatBreaksTheEngineHoldsUpNoOther() throws Exception {
    // DuckDB writes no map with a key twice, so the file's second key is changed afterwards.
    Path file =
        firn.parquet(
            "twice.parquet", "SELECT MAP {'first': 1::TINYINT, 'other': 2::TINYINT}  AS m");
    Files.writeString(
        file, Files.readString(file, ISO_8859_1).replace("other", "first"), ISO_8859_1);

    assertThat(firn.refusal("db.twice", file).cause()).isEqualTo("a map in it has a key twice");
    assertThat(firn.loadText("db.next", "csv", "id\n1\n").rows()).isEqualTo(1);
  }
}
