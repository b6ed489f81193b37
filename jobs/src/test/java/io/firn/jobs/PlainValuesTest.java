package io.firn.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.ZoneOffset.UTC;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.firn.core.type.DataType;
import io.firn.jobs.TestFirn.Route;
import io.firn.sql.convert.PlainForm;
import io.firn.sql.convert.Spelling;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A column of plain values skips the rules, and must come out as if it had met them. */
class PlainValuesTest {
  private static final String CHARACTERS = "00001234567899999-+.:TZ e_x";

  @AutoClose static TestFirn direct;
  @AutoClose static TestFirn staged;

  @BeforeAll
  static void open(@TempDir Path one, @TempDir Path other) {
    direct = new TestFirn(one, Route.DIRECT);
    staged = new TestFirn(other, Route.STAGED);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int           | 0;-7;1999999999;-1999999999;2147483647
          bigint        | 0;-8999999999999999999;8999999999999999999;9007199254740993
          decimal(4,2)  | 0.5;-0.00;99.99;-7
          decimal(18,0) | 999999999999999999;-1
          decimal(18,6) | 999999999999.999999;-9007199254.740993
          decimal(38,9) | 99999999999999999999999999999.999999999;-0.000000001
          float         | 0.1;-0.0;999999;0.000000000000000000000000999999;16.7772
          double        | 0.1;-0.0;999999999999999;139.82189295599144;0.00012345678901234567
          boolean       | true;False;TRUE;false
          date          | 0001-01-01;9999-12-31;2024-02-29;1900-02-28;1582-10-10
          timestamp     | 0001-01-01 00:00:00;9999-12-31T23:59:59.999999Z;2024-02-29 12:30:00.5;1969-12-31T23:59:59.001
          timestamptz   | 0002-01-01 00:00:00+14:00;9999-12-31T23:59:59.999999Z;0001-01-01T00:00:00Z;1582-10-10T01:00:00.25-09:30
          """)
  void everyPlainValueIsReadAsTheRulesReadIt(String type, String seeds) {
    List<String> values = plainValuesLike(seeds, DataType.parse(type));
    String csv = "id,v\n" + lines(values, "%s,%s");
    boolean isBare = !DataType.parse(type).isTime() && !type.equals("boolean");
    String json = lines(values, "{\"id\":%s,\"v\":" + (isBare ? "%s}" : "\"%s\"}"));
    // A blank is not plain, and so has the whole column meet the rules.
    List<String> expected = load(staged, type, "csv", csv + "-1, \n", "on-bad-row=fail");

    assertThat(expected)
        .hasSameSizeAs(values)
        .hasSizeGreaterThanOrEqualTo(4)
        .noneMatch(row -> row.endsWith("NULL"));
    assertThat(load(staged, type, "csv", csv, "on-bad-row=fail")).isEqualTo(expected);
    for (String option : List.of("on-bad-row=fail", "on-bad-row=reject")) {
      assertThat(load(direct, type, "csv", csv, option)).isEqualTo(expected);
      assertThat(load(direct, type, "jsonl", json, option)).isEqualTo(expected);
    }
    assertThat(
            load(
                direct,
                type,
                "csv",
                "\"id\",\"v\"\n" + lines(values, "\"%s\",\"%s\"") + "\"-1\",\"\"\n",
                "on-bad-row=fail"))
        .isEqualTo(expected);
  }

  @Test
  void aRowOfPlainValuesIsRejectedAsItWasWritten() {
    String table =
        direct.table(
            "columns: {id: int, price: 'decimal(6,2)', cost: 'decimal(6,2)', at: timestamp, note:"
                + " string}, checks: ['ColumnValues \"id\" > 1']");
    String bad = "1,1.50,1.5,,\"a, b\"";

    direct.loadText(
        table,
        "csv",
        "id,price,cost,at,note\n2,,2,2024-01-01 00:00:00,\"\"\n\n" + bad + "\n",
        "on-bad-row=reject");

    assertThat(direct.rows("SELECT * FROM " + table))
        .containsExactly("2|NULL|2.00|2024-01-01 00:00:00.000|");
    assertThat(direct.rows("SELECT line, original FROM " + table + "_rejects"))
        .containsExactly("4|" + bad);
  }

  @Test
  void aNumberOfJsonKeepsItsTextInAColumnOfStrings() {
    assertThat(
            load(
                direct,
                "string",
                "jsonl",
                "{\"id\":1,\"v\":\"a\"}\n{\"id\":2,\"v\":1.10}\n",
                "on-bad-row=fail"))
        .containsExactly("1|a", "2|1.10");
  }

  /** Changes the seeds at random, and keeps what is still plain. */
  private static List<String> plainValuesLike(String seeds, DataType type) {
    PlainForm form = PlainForm.of(type, Spelling.plain(UTC), false).orElseThrow();
    List<String> start = Splitter.on(';').splitToList(seeds);
    Random random = new Random(1);
    Set<String> values = new LinkedHashSet<>(start);
    while (values.size() < 20_000) {
      StringBuilder value = new StringBuilder(start.get(random.nextInt(start.size())));
      for (int changes = random.nextInt(6); changes >= 0; changes--) {
        int at = random.nextInt(value.length() + 1);
        int from = random.nextInt(CHARACTERS.length());
        value.replace(
            at,
            at + Math.min(1, random.nextInt(8)),
            CHARACTERS.substring(from, from + Math.min(1, random.nextInt(8))));
      }
      values.add(value.toString());
    }
    return values.stream()
        .filter(value -> form.end((value + "\n".repeat(33)).getBytes(UTF_8), 0) == value.length())
        .toList();
  }

  private static String lines(List<String> values, String format) {
    return IntStream.range(0, values.size())
        .mapToObj(id -> format.formatted(id, values.get(id)) + "\n")
        .collect(joining());
  }

  private static List<String> load(
      TestFirn firn, String type, String extension, String text, String option) {
    String table = firn.table("columns: {id: int, v: '" + type + "'}");
    firn.loadText(table, extension, text, option);
    return firn.rows("SELECT id, v FROM " + table + " WHERE id >= 0 ORDER BY id");
  }
}
