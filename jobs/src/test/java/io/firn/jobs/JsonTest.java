package io.firn.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import io.firn.core.error.Code;
import io.firn.jobs.TestFirn.Route;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(Route.class)
class JsonTest {
  private static final String FIRST =
      "{\"id\": 1, \"total\": 1, \"label\": \"a\", \"who\": {\"name\": \"Ann\", \"tags\": []}}\n";

  @Parameter Route route;
  @AutoClose TestFirn firn;
  private String table;

  @BeforeEach
  void open(@TempDir Path root) {
    firn = new TestFirn(root, route);
    table =
        firn.table(
            "columns: {id: bigint, total: 'decimal(19,2)', label: string, who:"
                + " 'struct<name:string,tags:array<string>>'}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          {"id": 9007199254740993, "total": 12345678901234567.89, "label": 1.10} => 9007199254740993|12345678901234567.89|1.10|NULL
          {"label": {"a": [1.50, "x"]}, "id": "2"} => 2|NULL|{"a":[1.50,"x"]}|NULL
          {"ID": 2, "Who": {"NAME": "Bo", "Tags": ["", null, 0.10]}} => 2|NULL|NULL|{name=Bo, tags=[, null, 0.10]}
          {"id": 2, "total": null, "label": "", "who": {}} => 2|NULL||{name=null, tags=null}
          {"id": 2, "label": "\\u6771\\ud83d\\ude00"} => 2|NULL|東😀|NULL
          """)
  void recordsKeepTheirValues(String record, String row) {
    firn.loadText(table, "jsonl", FIRST + "\n" + record);

    assertThat(firn.rows("SELECT * FROM " + table + " WHERE id > 1")).containsExactly(row);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          {"id": 2, "lable": "x"} => did you mean 'label'
          {"who": {"age": 3}} => 'age', which the column who lacks
          {"id": 2, "id": 3} => second key
          {"id": 2, "ID": 3} => second key
          {"total": 0.10000000000000000001} => would be rounded
          {"id": 1.5} => would be rounded
          {"id": true} => 'true' is not
          {"who": "Ann"} => JSON object
          {"who": {"tags": "a"}} => column who.tags
          {"label": "\\ud83d"} => surrogate
          {"id": 2 => not JSON
          id,label => not JSON
          null => must be an object
          [[1]] => must be an object
          """)
  void aBadRecordFailsWithItsLine(String record, String reason) {
    assertThat(firn.refusal(table, "jsonl", FIRST + "\n" + record + "\n" + FIRST).render())
        .contains(".jsonl:3", reason);
  }

  @ParameterizedTest
  @ValueSource(ints = {17, 40, 70})
  void aLastRecordPastTheLimitIsRefused(int mebibytes) {
    assertThat(
            firn.refusal(
                    table, "jsonl", FIRST + "{\"label\": \"" + "x".repeat(mebibytes << 20) + "\"}")
                .code())
        .isEqualTo(Code.OVER_LIMIT);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[{\"id\": 1},\n {\"id\": 2}]",
        "{\n  \"id\": 1\n}{\"id\": 2}",
        "\ufeff{\"id\": 1}\r\n{\"id\": 2}\r\n"
      })
  void otherShapesGiveTheSameRows(String text) {
    firn.loadText(table, "log", text);

    assertThat(firn.rows("SELECT id FROM " + table + " ORDER BY id")).containsExactly("1", "2");
  }
}
