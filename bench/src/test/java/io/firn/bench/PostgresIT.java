package io.firn.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.firn.testbed.Child;
import io.firn.testbed.Postgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Unload jobs against a real PostgreSQL. */
@ExtendWith(Lab.Shared.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PostgresIT {
  /** A value there, and its type and JSON here. A result of only these comes by COPY. */
  private static final String PLAIN =
      """
      true | boolean | true
      (-32768)::int2 | integer | -32768
      9223372036854775807 | bigint | 9223372036854775807
      0.1::float4 | real | 0.1
      0.1::float8 + 0.2 | double | 0.30000000000000004
      'NaN'::float8 | double | "NaN"
      '-Infinity'::float4 | real | "-Infinity"
      '1234567890123456789012345678.0123456789'::numeric(38,10) | decimal(38,10) | "1234567890123456789012345678.0123456789"
      12300::numeric(3,-2) | decimal(5,0) | "12300"
      0.00012::numeric(2,5) | decimal(5,5) | "0.00012"
      1.5::numeric | decimal(38,18) | "1.500000000000000000"
      1.5::numeric(50,2) | decimal(38,2) | "1.50"
      9.5::price | decimal(6,2) | "9.50"
      date '0001-01-01' | date | "0001-01-01"
      date '1582-10-10' | date | "1582-10-10"
      timestamp '2024-03-10 02:30:00.000001' | timestamp(6) | "2024-03-10 02:30:00.000001"
      timestamptz '1880-01-01 09:00:00.5+09' | timestamp(6) with time zone | "1880-01-01 00:00:00.500 UTC"
      time '24:00' | varchar | "24:00:00"
      timetz '10:00+09' | varchar | "10:00:00+09"
      interval '1 year -2 days 0.000001 s' | varchar | "1 year -2 days +00:00:00.000001"
      'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'::uuid | varchar | "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
      '{"a": 1.10,  "a": 2}'::json | varchar | "{\\"a\\": 1.10,  \\"a\\": 2}"
      '{"a": 1}'::jsonb ? 'a' | boolean | true
      'sad'::mood | varchar | "sad"
      'a'::char(3) | varchar | "a  "
      '' | varchar | ""
      E'"\\\\.\\r\\n,東\\'' | varchar | "\\"\\\\.\\r\\n,東'"
      B'101' | varchar | "101"
      NULL::int | integer | null
      """;

  private static final String OTHER =
      """
      '-92233720368547758.08'::money | decimal(19,2) | "-92233720368547758.08"
      '\\x00ff'::bytea | varbinary | "00 ff"
      ARRAY[1, NULL] | array(integer) | [1,null]
      '{}'::bool[] | array(boolean) | []
      ARRAY['NULL', NULL, '', 'a,"}\\'] | array(varchar) | ["NULL",null,"","a,\\"}\\\\"]
      ARRAY[1.5]::numeric(4,2)[] | array(decimal(4,2)) | ["1.50"]
      ARRAY[timestamptz '2024-01-01 09:00+09'] | array(timestamp(6) with time zone) | ["2024-01-01 00:00:00.000 UTC"]
      ARRAY['sad'::mood] | array(varchar) | ["sad"]
      ARRAY['\\x01'::bytea] | array(varbinary) | ["01"]
      """;

  private static final Map<String, String> REFUSED =
      Map.of(
          "'NaN'::numeric(5,2)", "'NaN' cannot be stored",
          "'Infinity'::numeric", "'Infinity' cannot be stored",
          "1 / 3.0", "'0.33333333333333333333' cannot be stored",
          "1e30::numeric", "20 digits before the point",
          "date '0044-03-15 BC'", "'0044-03-15 BC' cannot be stored",
          "timestamp '0044-03-15 10:00 BC'", "'0044-03-15 10:00:00 BC' cannot be stored",
          "timestamptz '0044-03-15 10:00Z BC'", "'0044-03-15 10:00:00+00 BC' cannot be stored",
          "timestamptz 'infinity'", "'infinity' cannot be stored",
          "date '10000-01-01'", "in the years 1 to 9999",
          "ARRAY[[1], [2]]", "in the type array<int>");

  @AutoClose private Postgres postgres;
  private Lab lab;

  @BeforeAll
  void start(Lab shared) throws Exception {
    lab = shared;
    postgres = new Postgres();
    // The user 'redshift' meets a server that says it is one. Neither has the usual settings.
    postgres.run(
        """
        CREATE TYPE mood AS ENUM ('sad');
        CREATE DOMAIN price AS numeric(6,2);
        CREATE TABLE events (at timestamptz, v text);
        CREATE TABLE prices AS SELECT 1 AS id, 2.5::numeric(6,2) AS price, DATE '2024-01-01' AS day;
        CREATE TABLE notes (id int);
        ALTER DATABASE postgres SET datestyle = 'German';
        ALTER DATABASE postgres SET bytea_output = 'escape';
        ALTER DATABASE postgres SET extra_float_digits = -3;
        CREATE FUNCTION version() RETURNS text RETURN 'PostgreSQL 8.0.2, Redshift 1.0';
        CREATE USER redshift PASSWORD 'hunter2';
        ALTER USER redshift SET search_path = public, pg_catalog\
        """);
    Map<String, Object> jobs = new HashMap<>();
    Map.of(
            "plain",
            select(PLAIN),
            "fetched",
            select(PLAIN) + " WHERE ${run:scheduled_date} > date '1970-01-01'",
            "all",
            select(PLAIN + OTHER),
            "route",
            "SELECT current_query() AS q",
            "bound",
            "SELECT ${run:text} AS t, date '2024-01-31' = ${run:day} AS same, ${run:scheduled_date}"
                + " + ${run:n} AS later")
        .forEach(
            (name, query) -> jobs.put("pg-" + name, job("query", query, "into", "pg.t_" + name)));
    REFUSED
        .keySet()
        .forEach(
            value ->
                jobs.put(
                    refusing(value),
                    job(
                        "query",
                        "SELECT NULLIF("
                            + value
                            + ", CASE WHEN i < 3 THEN "
                            + value
                            + " END) AS v FROM generate_series(1, 4) i",
                        "into",
                        "pg.refused")));
    jobs.put(
        "pg-fetch-bc",
        job(
            "query",
            "SELECT timestamp '0044-03-15 BC' AS v, ${run:n}::money AS n",
            "into",
            "pg.refused"));
    jobs.put("pg-events", job("table", "events", "cursor", "at", "into", "pg.events"));
    jobs.put("pg-prices", job("table", "prices", "cursor", "id", "into", "pg.prices"));
    jobs.put(
        "pg-insert",
        job("statement", "INSERT INTO notes SELECT ${run:id} FROM pg_sleep(${run:seconds})"));
    jobs.put("pg-vacuum", job("statement", "VACUUM notes"));
    jobs.put("pg-copy-slowly", job("query", "SELECT 1 AS v FROM pg_sleep(600)", "into", "pg.slow"));
    jobs.put(
        "pg-fetch-slowly",
        job(
            "query",
            "SELECT i::money, pg_sleep(i / 100 * 600) FROM generate_series(1, 100) i",
            "into",
            "pg.slow"));
    lab.firn()
        .apply(
            new Project(
                Map.of(
                    "project",
                    "pg",
                    "connections",
                    Map.of("pg", Map.of("jdbc", postgres.url())),
                    "jobs",
                    jobs)));
  }

  private static Map<String, Object> job(String... keysAndValues) {
    Map<String, Object> keys = new HashMap<>(Map.of("from", "pg"));
    Lists.partition(List.of(keysAndValues), 2).forEach(pair -> keys.put(pair.get(0), pair.get(1)));
    return Map.of("unload", keys);
  }

  private static String refusing(String value) {
    return "pg-refuse-" + value.replaceAll("\\W", "");
  }

  private static List<String> part(String cases, int index) {
    return cases.lines().map(line -> Splitter.on(" | ").splitToList(line).get(index)).toList();
  }

  private static String select(String cases) {
    return Streams.mapWithIndex(part(cases, 0).stream(), (value, i) -> value + " AS \"C" + i + "\"")
        .collect(joining(", ", "SELECT ", ""));
  }

  /** A run that has ended. */
  private JsonNode run(String job, String input) throws IOException {
    String run = "/api/runs/" + lab.server().start(job, input);
    await()
        .pollDelay(Duration.ZERO)
        .atMost(Duration.ofMinutes(1))
        .until(() -> lab.server().get(run + "/wait").has("ended-at-millis"));
    return lab.server().get(run);
  }

  private long rowsOf(String job, String input) throws IOException {
    JsonNode run = run(job, input);
    assertThat(run.at("/run/failure")).isEmpty();
    return run.at("/output/rows").longValue();
  }

  private List<String> row(String query) throws Exception {
    return lab.server().sql(query).get(0).valueStream().map(JsonNode::toString).toList();
  }

  @Test
  void valuesArriveAsWrittenByEachRoute() throws Exception {
    for (Map.Entry<String, String> cases :
        Map.of("plain", PLAIN, "fetched", PLAIN, "all", PLAIN + OTHER).entrySet()) {
      assertThat(rowsOf("pg-" + cases.getKey(), "{}")).isEqualTo(1);
      assertThat(row("SELECT * FROM pg.t_" + cases.getKey())).isEqualTo(part(cases.getValue(), 2));
      assertThat(
              lab.server()
                  .sql(
                      "SELECT data_type FROM information_schema.columns WHERE table_name = 't_"
                          + cases.getKey()
                          + "' ORDER BY ordinal_position"))
          .map(type -> type.get(0).asText())
          .isEqualTo(part(cases.getValue(), 1));
    }
    assertThat(rowsOf("pg-route", "{}")).isEqualTo(1);
    assertThat(row("SELECT q FROM pg.t_route").get(0)).startsWith("\"COPY");
  }

  @Test
  void whatWouldBeAlteredIsRefused() throws IOException {
    for (Map.Entry<String, String> refused : REFUSED.entrySet()) {
      assertThat(run(refusing(refused.getKey()), "{}").at("/run/failure/cause").asText())
          .as(refused.getKey())
          .contains(":3, column v", refused.getValue(), "BAD_VALUE");
    }
    assertThat(run("pg-fetch-bc", "{\"n\": 1}").at("/run/failure/cause").asText())
        .contains(":1, column v", "BC");
  }

  @Test
  void propertiesAreBound() throws Exception {
    rowsOf(
        "pg-bound",
        "{\"text\": \"'; --\", \"day\": \"2024-01-31\", \"n\": 1, \"scheduled_date\":"
            + " \"2024-02-28\"}");
    assertThat(row("SELECT * FROM pg.t_bound"))
        .containsExactly("\"'; --\"", "true", "\"2024-02-29\"");
  }

  @Test
  void aCursorTakesEachRowOnce() throws Exception {
    for (String rows :
        List.of(
            "('2024-01-01 09:00+09', 'a'), ('2024-01-01 00:00Z', 'a'), (NULL, 'b')",
            "('2024-01-01 00:00Z', 'a'), ('2024-01-01 00:00:00.000001Z', 'c')",
            "('2024-01-01 00:00:00.000001Z', 'd'), (NULL, 'b')")) {
      postgres.run("INSERT INTO events VALUES " + rows);
      assertThat(rowsOf("pg-events", "{}")).isEqualTo(CharMatcher.is('(').countIn(rows));
    }
    assertThat(rowsOf("pg-events", "{}")).isZero();
    assertThat(row("SELECT array_join(array_agg(v ORDER BY v), '') FROM pg.events"))
        .containsExactly("\"aaabbcd\"");
    assertThat(lab.firn().run("cursor", "pg-events").get("position").asText())
        .isEqualTo("2024-01-01 00:00:00.000001+00");
    assertThat(lab.firn().run("cursor", "pg-events", "--reset").has("position")).isFalse();
  }

  @Test
  void aColumnThatGetsAnotherTypeDoublesNoRow() throws Exception {
    assertThat(rowsOf("pg-prices", "{}")).isEqualTo(1);
    postgres.run("ALTER TABLE prices ALTER price TYPE numeric(12,4), ALTER id TYPE bigint");
    assertThat(rowsOf("pg-prices", "{}")).isZero();

    postgres.run("ALTER TABLE prices ALTER day TYPE timestamp");
    assertThat(run("pg-prices", "{}").at("/run/failure/cause").asText())
        .contains("has got another type");
  }

  @Test
  void aStopEndsWhatRunsThere() throws Exception {
    String asleep = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
    for (String job : List.of("pg-insert", "pg-copy-slowly", "pg-fetch-slowly")) {
      long run = lab.server().start(job, "{\"id\": 1, \"seconds\": 600}");
      await().atMost(Duration.ofMinutes(1)).until(() -> postgres.run(asleep).size() == 1);
      lab.server().send("/api/runs/" + run + "/stop", "{}".getBytes(UTF_8));
      await().atMost(Duration.ofMinutes(1)).until(() -> postgres.run(asleep).isEmpty());
    }
    assertThat(rowsOf("pg-insert", "{\"id\": 2, \"seconds\": 0}")).isEqualTo(1);
    assertThat(rowsOf("pg-vacuum", "{}")).isZero();
    assertThat(postgres.run("TABLE notes")).containsExactly("2");
  }

  @Test
  void redshiftGetsNoCopyAndNobodySeesItsPassword(@TempDir Path folder) throws Exception {
    Firn firn = new Firn(folder);
    firn.apply(
        new Project(
            Map.of(
                "project", "redshift",
                "stores", Map.of("lake", Map.of("url", folder.resolve("lake").toString())),
                "connections",
                    Map.of(
                        "pg",
                        Map.of(
                            "jdbc",
                            postgres.address(),
                            "user",
                            "redshift",
                            "password",
                            "${env:PASSWORD}")),
                "jobs",
                    Map.of(
                        "export",
                        job(
                            "query",
                            "SELECT left(current_query(), 6) AS q, timestamptz '2024-01-01"
                                + " 23:00Z'::date AS day, 1.50 AS n",
                            "to",
                            "lake/a.csv")))));
    Function<String, List<String>> export =
        password ->
            Stream.concat(
                    Stream.of("env", "TZ=Asia/Tokyo", "PASSWORD=" + password),
                    firn.command("--debug", "run", "export").stream())
                .toList();
    assertThatThrownBy(() -> Child.run(export.apply("wrong-one")))
        .message()
        .contains("NOT_AUTHORIZED")
        .containsOnlyOnce("wrong-one");
    assertThat(Child.run(export.apply("hunter2"))).doesNotContain("hunter2");
    assertThat(folder.resolve("lake/a.csv")).hasContent("q,day,n\nSELECT,2024-01-01,1.50");
    assertThat(Files.readString(firn.home().resolve("state.db"), ISO_8859_1))
        .contains("${env:PASSWORD}")
        .doesNotContain("hunter2", "wrong-one");
  }
}
