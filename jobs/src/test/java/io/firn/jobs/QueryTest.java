package io.firn.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.engine.Cancellation;
import io.firn.engine.SqlRequest;
import io.firn.sql.function.Family;
import io.firn.sql.function.FunctionSignature;
import io.firn.sql.function.Functions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A query gives Athena's answer, or a refusal. */
class QueryTest {
  @TempDir static Path root;
  @AutoClose static TestFirn firn;

  @BeforeAll
  static void load() {
    firn = new TestFirn(root.resolve("it's [a] *home"));
    firn.apply(
        """
        tables:
          shop.orders: {columns: {id: int, customer: bigint, total: 'decimal(8,2)', day: date, tags: array<string>, geo: 'struct<city:string>', extra: 'map<string,int>'}}
          shop.customers: {columns: {customer: int, name: string}}
        """);
    firn.loadText(
        "shop.orders",
        "jsonl",
        """
        {"id": 1, "customer": 1, "total": 10.00, "day": "2024-01-31", "tags": ["a", "b"], "geo": {"city": "Oslo"}, "extra": {"k": 5}}
        {"id": 2, "customer": 1, "total": 0.05, "day": "2024-02-01"}
        {"id": 3, "customer": 3, "total": null, "day": "2024-02-02"}
        """);
    firn.loadText("shop.customers", "csv", "customer,name\n1,Ann\n2,Bo\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          7 / 2, -7 / 2, -7 % 2, 7.0 / 2, 1.0 / 0 => 3|-3|-1|3.5|Infinity
          0.1 + 0.2, DECIMAL '0.1' + DECIMAL '0.2' => 0.30000000000000004|0.3
          DECIMAL '2.00' / 3, DECIMAL '-0.05' / 2, DECIMAL '1' / DECIMAL '-0.3', DECIMAL '1.5' * DECIMAL '1.5' => 0.67|-0.03|-3.3|2.25
          CAST(2.5 AS int), CAST(-2.5 AS bigint), CAST(1.2345 AS decimal), CAST(1.005 AS decimal(4,2)) => 3|-3|1|1.01
          TRY_CAST('1.5' AS int), TRY_CAST('0x10' AS int), TRY_CAST('yes' AS boolean), TRY_CAST('-12' AS int) => NULL|NULL|NULL|-12
          CAST('abcdef' AS varchar(3)), CAST(DECIMAL '0.50' AS varchar), CAST(DATE '2024-1-5' AS varchar) => abc|0.50|2024-01-05
          0.0 / 0 = 0.0 / 0, 0.0 / 0 > 1, 0.0 / 0 <> 1, 0.0 / 0 IN (0.0 / 0), NULL = 1.5 => false|false|true|false|NULL
          concat('a', NULL), 'a' || 'b', substr('hello', 0, 2), substr('hello', -3, 2), substr('hello', -9), length('東京') => NULL|ab||ll||2
          trim(' a '), upper('ab'), strpos('abc', 'c'), 'a_c' LIKE 'a!_%' ESCAPE '!', 'ab' NOT LIKE 'A%' => a|AB|3|true|true
          round(2.5), round(DECIMAL '1.25', 1), round(15, -1), floor(DECIMAL '-1.5'), ceil(1.2), abs(-3) => 3.0|1.30|20|-2|2.0|3
          DATE '2024-01-31' + INTERVAL '1' MONTH, TIMESTAMP '2024-01-01' - INTERVAL '90' MINUTE => 2024-02-29|2023-12-31 22:30:00.000
          date_trunc('month', DATE '2024-02-09'), year(DATE '2024-02-09'), EXTRACT(HOUR FROM TIMESTAMP '2024-01-01 05:00') => 2024-02-01|2024|5
          current_date, now(), TIMESTAMP '2024-01-01 09:00 Asia/Tokyo' => 2031-03-04|2031-03-04 05:06:07.000 UTC|2024-01-01 09:00:00.000 Asia/Tokyo
          CAST('2024-01-01 00:00:00.9995' AS timestamp), date('2024-01-05') => 2024-01-01 00:00:01.000|2024-01-05
          CASE 2 WHEN 1 THEN 'a' WHEN 2 THEN 'b' END, if(false, 1), coalesce(NULL, 2), nullif(1, 1), X'00ff', to_hex(to_utf8('a')) => b|NULL|2|NULL|00 ff|61
          'it''s; -- \\', NULL, 1 IN (2, NULL), 1 IS DISTINCT FROM NULL => it's; -- \\|NULL|NULL|true
          sum(total), avg(total), avg(id), count(total), count(DISTINCT customer), max(day) FROM shop.orders => 10.05|5.03|2.0|2|2|2024-02-02
          count_if(id > 1), sum(id), avg(total), count(*) FILTER (WHERE id > 0) FROM shop.orders WHERE id < 0 => 0|NULL|NULL|0
          max(x), min(x) FROM (VALUES 1.5, 0.0 / 0) t(x) => 1.5|1.5
          tags[2], element_at(tags, 3), cardinality(tags), o.geo.city, extra['k'], element_at(extra, 'z') FROM shop.orders o WHERE id = 1 => b|NULL|2|Oslo|5|NULL
          * FROM shop.customers ORDER BY name DESC => 2|Bo ; 1|Ann
          id FROM shop.orders ORDER BY total DESC => 1 ; 2 ; 3
          id FROM AwsDataCatalog.SHOP."Orders" ORDER BY total NULLS FIRST OFFSET 1 LIMIT 1; => 2
          c.name, count(o.id) AS n FROM shop.customers c LEFT JOIN shop.orders o ON o.customer = c.customer GROUP BY c.name ORDER BY n => Bo|0 ; Ann|2
          customer, id, name FROM shop.orders FULL JOIN shop.customers USING (customer) WHERE id IS NULL OR name IS NULL ORDER BY 1 => 2|NULL|Bo ; 3|3|NULL
          month(day), sum(id) AS id FROM shop.orders GROUP BY 1 HAVING count(*) > 0 ORDER BY sum(id) DESC => 2|5 ; 1|1
          id, sum(total) OVER (ORDER BY id), lag(id, 2, 0) OVER (ORDER BY id) FROM shop.orders ORDER BY 1 => 1|10.00|0 ; 2|10.05|0 ; 3|10.05|1
          customer, count(*), grouping(customer) FROM shop.orders GROUP BY ROLLUP (customer) ORDER BY 1 => 1|2|0 ; 3|1|0 ; NULL|3|1
          id, tag, n FROM shop.orders LEFT JOIN UNNEST(tags) WITH ORDINALITY t(tag, n) ON true WHERE id < 3 ORDER BY 1, 3 => 1|a|1 ; 1|b|2 ; 2|NULL|NULL
          transform(tags, t -> upper(t) || geo.city), map_filter(extra, (k, v) -> v > id), geo FROM shop.orders WHERE id = 1 => [AOslo, BOslo]|{k=5}|{city=Oslo}
          TRY(10 / (id - 1)), TRY(10 / (id - 1) + 1), id <> 1 AND 10 / (id - 1) > 5 FROM shop.orders ORDER BY id => NULL|NULL|false ; 10|11|true ; 5|6|false
          json_extract_scalar('{"a": [1.10]}', '$.a[0]'), json_parse('{"b": 1, "a": 2}'), CAST(JSON '[1, "2"]' AS array(int)) => 1.10|{"a":2,"b":1}|[1, 2]
          r, CAST(r AS varchar), CAST(r AS decimal(10,3)), format('%s', r) FROM (VALUES REAL '444347.125', REAL '-1.2345678', REAL '0') t(r) => 444347.12|4.443471E5|444347.120|444347.12 ; -1.2345678|-1.234568E0|-1.235|-1.2345678 ; 0.0|0E0|0.000|0.0
          from_unixtime(1.5), CAST(1.5 AS varchar), DATE '2024-01-02' - DATE '2024-01-01', ROW(1, 'a') => 1970-01-01 00:00:01.500|1.5E0|1 00:00:00.000|{field0=1, field1=a}
          hour(TIMESTAMP '2024-07-01 12:00' AT TIME ZONE 'Europe/Oslo'), regexp_extract('a1b22', '(?<=b)\\d+'), date_parse('5 May 24', '%e %M %y') => 14|22|2024-05-05 00:00:00.000
          bool_and(r = s) FROM (SELECT r, r AS s FROM (SELECT rand() AS r FROM shop.orders ORDER BY r LIMIT 2)) => true
          g.city FROM shop.orders CROSS JOIN UNNEST(ARRAY[geo]) AS t(g) WHERE id = 1 => Oslo
          sum(x * (1 - x) * x), max(TRY(x * x)) FROM (VALUES DECIMAL '9999999999.99', 2) t(x) => -999999999897000000000203000003.999899|99999999999800000000.0001
          sum(total * (1 - total) * total), min(total * total * total) FROM shop.orders => -899.997625|0.000125
          id FROM shop.orders ORDER BY id OFFSET 1 FETCH FIRST 2147483647 ROWS WITH TIES => 2 ; 3
          id FROM shop.orders ORDER BY id OFFSET 2 FETCH FIRST 9223372036854775807 ROWS WITH TIES => 3
          DISTINCT customer FROM shop.orders ORDER BY customer => 1 ; 3
          name FROM shop.customers c WHERE NOT EXISTS (SELECT 1 FROM shop.orders WHERE customer = c.customer) => Bo
          name, (SELECT max(id) FROM shop.orders) FROM shop.customers WHERE customer IN (SELECT customer FROM shop.orders) => Ann|3
          customer FROM shop.orders UNION SELECT customer FROM shop.customers EXCEPT SELECT 1 ORDER BY 1 => 2 ; 3
          * FROM (WITH big(n) AS (SELECT id FROM shop.orders WHERE id > 1) SELECT a.n + b.n FROM big a, big b WHERE a.n < b.n) => 5
          """)
  void answers(String select, String rows) {
    assertThat(String.join(" ; ", firn.rows("SELECT " + select))).isEqualTo(rows);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          SELECT 1 / 0 => QUERY_FAILED => zero
          SELECT DECIMAL '1.0' / 0 => QUERY_FAILED => zero
          SELECT 2147483647 + 1 => QUERY_FAILED => verflow
          SELECT sum(x) FROM (VALUES 9223372036854775807, 1) t(x) => QUERY_FAILED => out of range
          SELECT CAST('1.5' AS int) => QUERY_FAILED => cannot cast '1.5' to int
          SELECT tags[3] FROM shop.orders => QUERY_FAILED => out of bounds
          SELECT extra['z'] FROM shop.orders => QUERY_FAILED => not in the map
          SELECT '1.1' = 1 => BAD_SQL => string and int
          SELECT 1 FROM shop.orders WHERE day > '2024-01-01' => BAD_SQL => DATE '2024-01-31'
          SELECT totl FROM shop.orders => BAD_SQL => sql:1, column 8: there is no column 'totl'
          SELECT o.totl FROM shop.orders o => BAD_SQL => did you mean 'total'
          SELECT customer FROM shop.orders, shop.customers => BAD_SQL => more than one
          SELECT id, count(*) FROM shop.orders => BAD_SQL => GROUP BY
          SELECT 1 FROM shop.orders WHERE count(*) > 1 => BAD_SQL => HAVING
          SELEC 1 => BAD_SQL => sql:1, column 1
          SELECT 1; SELECT 2 => BAD_SQL => one statement
          SELECT * FROM orders => NOT_FOUND => did you mean 'shop.orders'
          SELECT * FROM "state.db" => NOT_FOUND => no table
          SELECT read_text('state.db') => UNSUPPORTED => 'read_text'
          DROP TABLE shop.orders => NOT_AUTHORIZED => belongs to the project
          SELECT nope => BAD_SQL => add a FROM
          SELECT json_parse('{') => QUERY_FAILED => sql: '{' is not JSON
          SELECT from_base('zz', 10) => QUERY_FAILED => not a number: "zz"
          SELECT json_extract('{}', '$..a') => BAD_SQL => without wildcards
          SELECT regexp_like(lpad('', 40, 'a'), '(?=a)(.*a){20}b') => QUERY_FAILED => backtracks too much
          SELECT * FROM shop.orders FOR TIMESTAMP AS OF '2031-01-01' => BAD_SQL => write it as TIMESTAMP
          SELECT lpad('a', 1, 2) => BAD_SQL => call it as lpad(varchar, bigint, varchar)
          SELECT sequence(1, 99999999999) => QUERY_FAILED => at most 10,000
          SELECT CAST(REAL '1e30' AS bigint) => QUERY_FAILED => out of range
          SELECT CAST(1 AS string) => BAD_SQL => write varchar
          SELECT TIME '10:00' => UNSUPPORTED => TIME
          SELECT (SELECT max(name) FROM shop.customers WHERE customer = id) FROM shop.orders GROUP BY day => BAD_SQL => GROUP BY
          SELECT 1 FROM shop.orders GROUP BY CUBE (id, id, id, id, id, id, id, id, id, id, id, id) => OVER_LIMIT => 2,048
          SELECT ? => BAD_SQL => takes 1 parameter
          SELECT rank() => BAD_SQL => OVER
          SELECT round(15, CAST(DECIMAL '1.5' AS int)) => BAD_SQL => a whole number of places
          """)
  void refuses(String statement, Code code, String reason) {
    FirnException failure = catchThrowableOfType(FirnException.class, () -> firn.rows(statement));

    assertThat(failure.problem().code()).isEqualTo(code);
    assertThat(failure).hasMessageContaining(reason);
  }

  @Test
  void resultsHaveAthenasNamesAndTypes() {
    assertThat(
            firn.query("SELECT o.id, total * 2, sum(id) AS Sum FROM shop.orders o GROUP BY 1, 2")
                .columns())
        .extracting(column -> column.name() + " " + column.type())
        .containsExactly("id int", "_col1 decimal(18,2)", "Sum bigint");
  }

  @Test
  void wideDecimalsCompareRightlyOverManyRows() {
    String table = firn.table("columns: {a: 'decimal(30,2)', b: 'decimal(30,2)'}");
    firn.loadText(
        table,
        "csv",
        IntStream.range(0, 5_000)
            .mapToObj(i -> i + "," + (i + i % 2) + "\n")
            .collect(joining("", "a,b\n", "")));

    assertThat(
            firn.rows(
                "SELECT a = b, a < b, a >= b, a IN (b, -1), NOT a = b, count(*), count(*) FILTER"
                    + " (WHERE a = b) FROM "
                    + table
                    + " GROUP BY 1, 2, 3, 4, 5 ORDER BY 1"))
        .containsExactly(
            "false|true|false|false|true|2500|0", "true|false|true|true|false|2500|2500");
    assertThat(
            firn.rows(
                "SELECT count(*) FROM "
                    + table
                    + " x JOIN "
                    + table
                    + " y ON x.a = y.b WHERE x.a <= x.b AND NOT y.a = y.b"))
        .containsExactly("2499");
  }

  @Test
  void aLargeResultKeepsItsOrder() {
    String table = firn.table("columns: {n: int}");
    firn.loadText(
        table,
        "csv",
        IntStream.range(0, 300_000).mapToObj(i -> i + "\n").collect(joining("", "n\n", "")));

    assertThat(firn.rows("SELECT n FROM " + table + " ORDER BY n DESC"))
        .isEqualTo(
            IntStream.range(0, 300_000).mapToObj(i -> Integer.toString(299_999 - i)).toList());
  }

  @Test
  void aStatementThatMultipliesIsRefused() {
    String doubling =
        IntStream.range(1, 40)
            .mapToObj(i -> ", t%s AS (SELECT a.x FROM t%s a, t%<s b)".formatted(i, i - 1))
            .collect(joining());

    assertThatThrownBy(
            () -> firn.rows("WITH t0 AS (SELECT 1 AS x)" + doubling + " SELECT * FROM t39"))
        .hasMessageContaining("OVER_LIMIT");
    assertThatThrownBy(
            () ->
                firn.rows(
                    "SELECT " + "(".repeat(40) + "true" + " BETWEEN false AND true)".repeat(40)))
        .hasMessageContaining("OVER_LIMIT");
  }

  @Test
  void parametersAreExpressionsOrElseText() {
    List<String> values = new ArrayList<>();
    firn.firn.query(
        new SqlRequest(
            "SELECT ?, ?, ?, ?, ?, name FROM customers WHERE customer = ? LIMIT ?",
            "shop",
            List.of(
                "DATE '2024-01-31'",
                "it's",
                "name",
                "1) OR (true",
                "(SELECT 1)",
                "CAST('2' AS int)",
                "5"),
            new Cancellation()),
        row -> row.forEach(value -> values.add(value.asText())));
    assertThat(values)
        .containsExactly("2024-01-31", "it's", "name", "1) OR (true", "(SELECT 1)", "Bo");
  }

  @Test
  void aViewThatHasGoneStaleOrReadsItselfIsRefused() {
    firn.rows(
        "CREATE VIEW shop.inner_view AS SELECT 1 AS n, '[1]' AS j, now() AT TIME ZONE 'Asia/Tokyo'"
            + " AS t");
    firn.rows(
        "CREATE VIEW shop.outer_view AS SELECT n, json_array_length(j) AS size, hour(t) AS h FROM"
            + " shop.inner_view");
    assertThat(firn.rows("SELECT * FROM shop.outer_view")).containsExactly("1|1|14");

    firn.rows("CREATE OR REPLACE VIEW shop.inner_view AS SELECT 'a' AS n, '[]' AS j, now() AS t");
    assertThatThrownBy(() -> firn.rows("SELECT * FROM shop.outer_view"))
        .hasMessageContaining("have changed");
    firn.rows("CREATE VIEW shop.pair AS SELECT 1 AS a, 2 AS b");
    firn.rows("CREATE VIEW shop.star AS SELECT * FROM shop.pair");

    firn.rows("CREATE OR REPLACE VIEW shop.pair AS SELECT 2 AS b, 1 AS a");
    assertThatThrownBy(() -> firn.rows("SELECT a FROM shop.star"))
        .hasMessageContaining("have changed");
    assertThatThrownBy(
            () -> {
              firn.rows("CREATE VIEW shop.circle AS SELECT 1 AS n");
              firn.rows("CREATE OR REPLACE VIEW shop.circle AS SELECT n FROM shop.circle");
              firn.rows("SELECT * FROM shop.circle");
            })
        .hasMessageContaining("itself");
  }

  @Test
  void longArraysAndLongListsStayLinear() {
    assertThat(
            firn.rows(
                "SELECT cardinality(array_distinct(array_agg(a * 500 + b))), cardinality(map_agg(a"
                    + " * 500 + b, 1)) FROM UNNEST(sequence(1, 1000)) s(a), UNNEST(sequence(1,"
                    + " 600)) t(b)"))
        .containsExactly("500100|500100");
    assertThat(
            firn.rows(
                IntStream.range(0, 15_000)
                    .mapToObj(i -> "(" + i + ", 1.5)")
                    .collect(joining(",", "SELECT sum(x) FROM (VALUES ", ") t(i, x)"))))
        .containsExactly("22500.0");
  }

  @Test
  void theManualListsEveryFunction() throws IOException {
    String manual = Files.readString(Path.of("../docs/functions.md"));
    for (Family family : Functions.FAMILIES) {
      assertThat(manual)
          .contains(
              family.signatures().stream()
                  .map(FunctionSignature::name)
                  .distinct()
                  .sorted()
                  .collect(joining("`, `", "| " + family.title() + " | `", "` |")));
    }
  }

  @Test
  void textsComeOutAsTheyWentIn() {
    List<String> texts =
        List.of(
            "\ufeffa", "", "\r", "a\r\nb\n", "\"", "#", " ,\t", "\\N", "\u0000", "\uffff", "NULL");
    String values =
        texts.stream()
            .map(text -> "from_utf8(X'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "')")
            .collect(joining(", "));

    assertThat(firn.rows("SELECT t FROM UNNEST(ARRAY[" + values + "]) u(t)")).isEqualTo(texts);
    assertThat(firn.rows("SELECT * FROM (VALUES NULL, '', NULL)"))
        .containsExactly("NULL", "", "NULL");
  }

  @ParameterizedTest
  @ValueSource(strings = {"=", "<", "<=", ">", ">="})
  void aConditionOnDoublesChoosesTheRowsForWhichItIsTrue(String operator) {
    String doubles = "(VALUES nan(), infinity(), -infinity(), 0e0, -0e0, 1e0, NULL)";
    String pairs = doubles + " x (a), " + doubles + " y (b)";
    String ends = " ORDER BY CAST(a AS varchar), CAST(b AS varchar)";
    List<String> expected =
        firn.rows("SELECT a, b, a %s b FROM %s%s".formatted(operator, pairs, ends)).stream()
            .filter(row -> row.endsWith("|true"))
            .toList();
    assertThat(expected).isNotEmpty().noneMatch(row -> row.contains("NaN"));

    String read = "(SELECT max(%s * id) FROM shop.orders WHERE id = 1)";
    for (String left : List.of("a", read.formatted("a"))) {
      for (String right : List.of("b", read.formatted("b"))) {
        assertThat(
                firn.rows(
                    "SELECT a, b, true FROM %s WHERE %s %s %s%s"
                        .formatted(pairs, left, operator, right, ends)))
            .as("%s %s %s", left, operator, right)
            .isEqualTo(expected);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"=", "<", ">="})
  void aSubqueryThatIsComparedWithADoubleIsReadOnce(String operator) {
    assertThat(
            firn.rows(
                "EXPLAIN SELECT * FROM shop.customers c WHERE customer * 1.5 %s (SELECT avg(id) FROM shop.orders WHERE customer = c.customer)"
                    .formatted(operator)))
        .filteredOn(line -> line.contains("READ_PARQUET"))
        .hasSize(2);
  }
}
