package io.firn.jobs;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.firn.jobs.TestFirn.Route;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Numbers and dates as people write them: read by what the column shows, or else asked about. */
@ParameterizedClass
@EnumSource(Route.class)
class SpellingsTest {
  @Parameter Route route;
  @AutoClose TestFirn firn;

  @BeforeEach
  void open(@TempDir Path root) {
    firn = new TestFirn(root, route);
  }

  /**
   * Where a table can be inferred, it must give the same values. The values after the first come
   * late in the file.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          decimal(18,2) | , | 1,234 & 1,234.50 | | 1234.00 & 1234.50 | true
          decimal(18,2) | , | 7 & 1,234,567.5 | | 7.00 & 1234567.50 | true
          decimal(18,2) | ; | 1.234 & 12,5 & 1.234,5 | | 1234.00 & 12.50 & 1234.50 | true
          decimal(18,2) | ; | 1\u00a0234,5 & -0,25 | | 1234.50 & -0.25 | true
          decimal(18,3) | ; | 1.234 & 12.5 | | 1.234 & 12.500 | true
          decimal(18,3) | , | 1.234 | | 1.234 | true
          bigint | , | 1,234 | decimal-mark=point | 1234 | true
          bigint | ; | 1.000 | decimal-mark=comma | 1000 | true
          bigint | , | 1 & \t12\u3000 | | 1 & 12 | true
          date | , | 01/02/2024 & 13/02/2024 | | 2024-02-01 & 2024-02-13 | true
          date | , | 1/2/2024 & 2/13/2024 | | 2024-01-02 & 2024-02-13 | true
          date | , | 01.02.2024 | date-format=dd/MM/yyyy | 2024-02-01 | true
          date | , | 01/02/24 | date-format=%m/%d/%y | 2024-01-02 | true
          date | , | 2024-01-01 & 2024年1月5日 & 2024.1.6 | | 2024-01-01 & 2024-01-05 & 2024-01-06 | true
          date | , | 5 Jan 2024 & March 3rd, 2024 & 07-SEP-2024 | | 2024-01-05 & 2024-03-03 & 2024-09-07 | true
          date | , | 20240105 | | 2024-01-05 | false
          timestamp | , | 1/13/2024 12:05 AM & 1/2/2024 1:05:09 PM & 1/2/2024 12:00 pm | | 2024-01-13 00:05:00.000 & 2024-01-02 13:05:09.000 & 2024-01-02 12:00:00.000 | true
          timestamp | , | 2024年1月5日 9時05分 | | 2024-01-05 09:05:00.000 | true
          timestamp | , | 20240105103000 | date-format=yyyyMMddHHmmss | 2024-01-05 10:30:00.000 | true
          timestamp | , | 05/01/2024 10:30 | date-format=DD/MM/YYYY HH:mm | 2024-01-05 10:30:00.000 | true
          timestamptz | , | 2024-01-05 10:30:00.000 UTC & Fri, 05 Jan 2024 11:00:00 GMT | | 2024-01-05 10:30:00.000 UTC & 2024-01-05 11:00:00.000 UTC | true
          timestamp | , | 1700000000.5 & -1 | epoch-unit=s | 2023-11-14 22:13:20.500 & 1969-12-31 23:59:59.000 | false
          timestamptz | , | 1700000000123456000 | epoch-unit=ns | 2023-11-14 22:13:20.123456 UTC | false
          date | , | 86400000 | epoch-unit=ms | 1970-01-02 | false
          """)
  void areRead(
      String type,
      String delimiter,
      String values,
      String option,
      String expected,
      boolean inferable) {
    String[] options = Stream.ofNullable(option).toArray(String[]::new);
    for (String table :
        inferable ? List.of(tableOf(type), firn.newTableName()) : List.of(tableOf(type))) {
      firn.loadText(table, "csv", file(delimiter, values), options);

      assertThat(
              String.join(" & ", firn.rows("SELECT DISTINCT id, v FROM " + table + " ORDER BY id"))
                  .replaceAll("(^| )[0-9]\\|", "$1"))
          .isEqualTo(expected);
      assertThat(firn.columnsOf(table)).endsWith("v " + type);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          bigint | , | 1,234 | | --decimal-mark
          bigint | ; | 7 & 1.000 | | decimal-mark
          decimal(9,3) | ; | 1.234 | | --decimal-mark
          decimal(9,2) | ; | 1.5 & 1,5 | | one way
          decimal(9,2) | ; | 1.5 | decimal-mark=comma | '1.5'
          decimal(9,2) | , | 1.5 & 12,34.5 | | '12,34.5'
          decimal(9,2) | , | $5.00 | | '$5.00'
          date | , | 01/02/2024 | | --date-format
          date | , | 13/01/2024 & 01/13/2024 | | date-format
          date | , | 13/01/24 | | date-format
          date | , | 31 Feb 2024 | | '31 Feb 2024'
          date | , | 45306 | | epoch-unit
          timestamp | , | 1700000000000 | epoch-unit=s | right unit
          timestamp | , | 1700000000123456789 | epoch-unit=ns | right unit
          timestamp | , | 1/13/2024 13:00 PM | | '1/13/2024 13:00 PM'
          """)
  void areRefused(String type, String delimiter, String values, String option, String reason) {
    assertThat(
            firn.refusal(
                    tableOf(type),
                    "csv",
                    file(delimiter, values),
                    Stream.ofNullable(option).toArray(String[]::new))
                .render())
        .contains(reason);
  }

  @Test
  void aNewTableAsksRatherThanGuessesAndKeepsCodesAsText() {
    assertThat(firn.refusal("db.a", "csv", file(",", "01/02/2024")).fix()).contains("date-format");
    assertThat(firn.refusal("db.a", "csv", file(",", "1,234")).fix()).contains("decimal-mark");

    firn.loadText("db.a", "csv", "address,choices,phone\n192.168.100.200,\"1,5\",555 123 456\n");

    assertThat(firn.columnsOf("db.a")).isEqualTo("address string, choices string, phone string");
  }

  @Test
  void eachFileOfABatchIsReadItsOwnWayAndJsonNumbersAlwaysHaveAPoint() {
    String table = tableOf("decimal(9,3)");

    firn.load(
        table,
        List.of(
            firn.write("a.csv", "id;v\n1;1.234\n2;0,5\n"), firn.write("b.csv", "id,v\n3,1.234\n")));
    firn.loadText(table, "jsonl", "{\"id\": 4, \"v\": 1.234}\n", "decimal-mark=comma");

    assertThat(firn.rows("SELECT v FROM " + table + " ORDER BY id"))
        .containsExactly("1234.000", "0.500", "1.234", "1.234");
  }

  private String tableOf(String type) {
    return firn.table("columns: {id: int, v: '" + type + "'}");
  }

  private static String file(String delimiter, String values) {
    List<String> cells = Splitter.on(" & ").splitToList(values);
    return IntStream.range(0, cells.size())
        .mapToObj(
            i -> (i + delimiter + TestFirn.quoted(cells.get(i)) + "\n").repeat(i == 0 ? 2_500 : 1))
        .collect(joining("", "id" + delimiter + "v\n", ""));
  }
}
