package io.firn.jobs;

import static java.util.Objects.requireNonNullElse;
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
import org.junit.jupiter.params.provider.ValueSource;

class QualityTest {
  private static final String COLUMNS =
      "columns: {id: int, total: 'decimal(6,2)', code: string, at: timestamp, customer: int}";
  private static final String ROWS =
      """
      id,total,code,at,customer
      1,1.10,AB,2031-03-04 04:00:00,1
      2,2.20,AB,2031-03-03 04:00:00,2
      3,3.30,7,2031-03-04 05:00:00,9
      4,,,2031-03-04 05:00:00,
      """;

  @TempDir static Path root;
  @AutoClose static TestFirn firn;

  @BeforeAll
  static void open() {
    firn = new TestFirn(root);
    firn.loadText("ref.customers", "csv", "id\n1\n2\n2\n");
  }

  /**
   * Each rule holds as written, and is broken with the change. A line is that of the first row to
   * break it.
   */
  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          RowCount between 3 and 5 => 3 and => 4 and => measures 4
          RowCount = 0 where "id > 9" => = 0 => > 0 => measures 0
          ColumnCount = 5 => 5 => 6 => measures 5
          ColumnExists "TOTAL" => TOTAL => sum => is broken
          ColumnNamesMatchPattern "[a-z]+" => + => {2,4} => measures 0.6
          CustomSql "select max(id) from primary" <= 4 => <= => < => measures 4
          CustomSql "select max(id) from primary where id > 3" = 4 => > 3 => > 9 => no number
          ColumnDataType "total" = "DOUBLE" where "id < 4" => DOUBLE => INTEGER => '1.10'
          IsComplete "id" => id => total => :5, column total
          IsComplete "total" where "id < 4" => < => <= => :5, column total
          Completeness "code" >= 0.75 => >= => > => measures 0.75
          ColumnValues "id" between 0 and 5 => 0 => 1 => :2, column id: '1' breaks
          ColumnValues "total" in [1.1, 2.2, 3.30, NULL] => , NULL => `` => :5, column total: null breaks
          ColumnValues "total" != 5 => 5 => NULL => :5, column total
          ColumnValues "code" not in ["X", EMPTY] => X => 7 => :4, column code
          ColumnValues "code" matches "[A-Z]+" with threshold >= 0.5 => 0.5 => 0.6 => measures 0.5
          ColumnValues "code" matches "[A-Z]{2}" where "id < 3" => {2} => `` => :2, column code
          ColumnValues "at" > (now() - 2 days) => 2 => 1 => :3, column at
          ColumnValues "at" >= "2031-03-03" => 03-03 => 03-04 => :3, column at
          ColumnLength "code" < 3 => < 3 => > 0 => :5, column code
          ColumnDataType "code" = "INTEGER" with threshold = 0.25 => 0.25 => 0.5 => measures 0.25
          DataFreshness "at" <= 26 hours => 26 => 25 => :3, column at
          IsUnique "total" => total => code => 3, and 2 rows have '
          IsUnique "code" "total" => ` "total"` => `` => is broken
          Uniqueness "at" = 0.5 => 0.5 => 1 => measures 0.5
          IsPrimaryKey "id" => id => total => measures 0.75
          UniqueValueRatio "code" = 0.5 => = => > => measures 0.5
          DistinctValuesCount "code" = 2 => 2 => 3 => measures 2
          Mean "id" = 2.5 => 2.5 => 2 => measures 2.5
          Sum "total" = 6.6 => = => < => measures 6.6
          Variance "id" = 1.25 => 1.25 => 1 => measures 1.25
          StandardDeviation "id" between 1.11 and 1.12 => 1.11 => 1.119 => measures 1.118
          Entropy "code" between 0.63 and 0.64 => 0.63 => 0.637 => measures 0.636
          ColumnCorrelation "id" "total" = 1 => = => < => measures 1
          ReferentialIntegrity "customer" "ref.customers.id" > 0.6 => 0.6 => 0.7 => measures 0.666
          (IsComplete "total") or (RowCount > 3) => 3 => 4 => measures 0.75; the rule RowCount
          Rules = [ IsUnique "id", (RowCount > 1) and (ColumnValues "id" > 0) ] => > 0 => > 1 => :2, column id
          """)
  void holdsOrIsBroken(String rule, String from, String to, String message) {
    String broken = rule.replace(from, requireNonNullElse(to, ""));

    assertThat(firn.loadText(firn.table(COLUMNS), "csv", ROWS, "checks=" + rule).rows())
        .isEqualTo(4);
    Problem problem =
        firn.refusal(firn.table(COLUMNS + ", checks: ['" + broken + "']"), "csv", ROWS);

    assertThat(problem.code()).isEqualTo(Code.CHECK_FAILED);
    assertThat(problem.render()).contains(message);
  }

  @Test
  void anAgeIsExactInTheHourThatClocksRepeat() {
    // That long ago it was 01:06 in New York for the second time.
    String table =
        firn.table(
            "zone: America/New_York, columns: {at: timestamptz}, checks: ['DataFreshness \"at\" <="
                + " 2903 hours']");

    assertThat(firn.loadText(table, "csv", "at\n2030-11-03T06:30:00Z\n").rows()).isEqualTo(1);
    assertThat(firn.refusal(table, "csv", "at\n2030-11-03T05:30:00Z\n").code())
        .isEqualTo(Code.CHECK_FAILED);
  }

  @Test
  void eachFileIsJudgedByItselfAndOnlyByItsGoodRows() {
    String table =
        firn.table("columns: {id: int}, checks: ['IsUnique \"id\"', 'ColumnValues \"id\" > 0']");

    Receipt receipt =
        firn.load(
            table,
            List.of(firn.write("a.csv", "id\n1\n1\n"), firn.write("b.csv", "id\n1\n2\n0\n0\n")),
            "on-bad-row=reject");

    assertThat(receipt.loads())
        .extracting(load -> load.outcome().word())
        .containsExactly("failed", "loaded");
    assertThat(firn.rows("SELECT id FROM " + table)).containsExactly("1", "2");
    assertThat(firn.rows("SELECT line, code FROM " + table + "_rejects ORDER BY line"))
        .containsExactly("4|CHECK_FAILED", "5|CHECK_FAILED");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          DetectAnomalies "RowCount" => 'DetectAnomalies' is not supported
          RowCount > avg(last(3)) => earlier loads
          IsComplete "totl" => did you mean 'total'
          ColumnValues "id" > => where it needs a number
          ColumnValues "id" in [''a''] => double quotes
          Mean "code" > 1 => a number is expected
          RowCount > 1 where "idd = 1" => no column 'idd'
          RowCount > 1 where "EXISTS (SELECT 1 FROM db.other)" => in the rule
          RowCount > 1 where "id = 1) OR (id = 2" => in the rule
          ColumnValues "code" matches "(a" => not a regular expression
          """)
  void aBadRuleFailsValidationWithItsLine(String rule, String message) {
    assertThatThrownBy(
            () ->
                firn.project(
                    "tables:\n  db.t:\n    "
                        + COLUMNS
                        + "\n    checks:\n    - RowCount > 0\n    - '"
                        + rule
                        + "'\n"))
        .hasMessageContainingAll("firn.yaml:7", message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Mean \"v\" < 5",
        "Sum \"v\" = 0",
        "StandardDeviation \"v\" < 5",
        "Variance \"v\" < 5",
        "ColumnCorrelation \"v\" \"id\" < 0"
      })
  void aValueThatIsNotFiniteBreaksARuleThatNoValuesKeep(String rule) {
    String table = firn.table("columns: {id: int, v: double}, checks: ['" + rule + "']");
    for (String odd : List.of("NaN", "Infinity")) {
      assertThat(firn.refusal(table, "csv", "id,v\n1,1000\n2," + odd + "\n3,3000\n").cause())
          .contains("is broken: it measures");
    }
    assertThat(firn.loadText(table, "csv", "id,v\n1,\n2,\n").rows()).isEqualTo(2);
  }
}
