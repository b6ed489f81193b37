package io.firn.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import io.firn.core.Json;
import io.firn.core.state.Home;
import io.firn.jobs.Activity;
import io.firn.jobs.Seams;
import io.firn.jobs.access.Keys;
import io.firn.server.Server;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What principals can and cannot do, by the command and by raw calls. */
class AccessTest {
  private static final String PROJECT =
      """
      project: base
      stores: {landing: {url: landing}}
      topics: {ops: {}}
      principals:
        analyst: {allow: ['read table/open.*', '* table/mine.*', 'read,write store/landing/mine/']}
        builder: {allow: ['* job/b-*', '* workflow/b-*', '* rule/b-*', '* principal/b-*', '* topic/b-*', '* stream/b-*',
                          '* table/mine.*', 'read store/landing/mine/']}
        loader: {allow: [write table/open.*, read store/landing]}
        monitor: {allow: [read server/status]}
      jobs:
        plain: {load: {from: landing/secret/, into: open.a}}
        pay: {load: {from: landing/pay/, into: closed.salaries}}
        wide: {load: {from: landing/secret/, into: open.a}, run-as: loader}
      workflows:
        tells: {run-as: loader, states: {StartAt: A, States: {A: {Type: Task, End: true,
          Resource: 'arn:aws:states:::sns:publish', Parameters: {TopicArn: ops, Message: hi}}}}}
      """;

  @TempDir static Path folder;
  @AutoClose static Server server;
  private static URI address;
  private static Terminal admin;

  @BeforeAll
  static void start() throws IOException {
    server = new Server(Home.create(folder.resolve(".firn")), Seams.real());
    address = server.start(0, Activity.UNHEARD);
    admin = new Terminal(folder);
    admin.write("firn.yaml", PROJECT);
    admin.write("landing/secret/a.csv", "id\n1\n");
    admin.write("landing/mine/a.csv", "id\n2\n");
    Files.createSymbolicLink(folder.resolve("landing/mine/link"), folder.resolve("landing/secret"));
    admin.ok("apply", "--yes");
    admin.ok(
        "sql",
        """
        CREATE TABLE open.t AS SELECT 1 AS id; CREATE TABLE closed.salaries AS SELECT 2 AS id;
        CREATE VIEW open.fine AS SELECT * FROM open.t; CREATE VIEW open.leaky AS SELECT * FROM closed.salaries
        """);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT * FROM closed.salaries                                  | read table/closed.salaries
          SELECT * FROM closed.missing                                   | read table/closed.missing
          SELECT * FROM open.leaky                                       | read table/closed.salaries
          SELECT (SELECT max(id) FROM closed.salaries)                   | read table/closed.salaries
          SELECT * FROM closed."salaries$files"                          | read table/closed.salaries
          SELECT * FROM closed.salaries FOR VERSION AS OF 1              | read table/closed.salaries
          SELECT * FROM firn.audit                                       | read table/firn.audit
          EXPLAIN SELECT * FROM closed.salaries                          | read table/closed.salaries
          EXPLAIN INSERT INTO closed.salaries VALUES (1)                 | write table/closed.salaries
          DESCRIBE closed.salaries                                       | read table/closed.salaries
          SHOW CREATE TABLE closed.salaries                              | read table/closed.salaries
          INSERT INTO open.t VALUES (1)                                  | write table/open.t
          DELETE FROM open.t                                             | write table/open.t
          CREATE TABLE mine.c AS SELECT * FROM closed.salaries           | read table/closed.salaries
          CREATE VIEW mine.v AS SELECT * FROM closed.salaries            | read table/closed.salaries
          CREATE OR REPLACE VIEW open.fine AS SELECT 1 AS id             | manage table/open.fine
          ALTER TABLE closed.salaries RENAME TO mine.taken               | manage table/closed.salaries
          ALTER TABLE open.t ADD COLUMNS (x int)                         | manage table/open.t
          DROP TABLE open.t                                              | manage table/open.t
          DROP DATABASE closed CASCADE                                   | manage table/closed.*
          CREATE DATABASE other                                          | write table/other.*
          VACUUM open.t                                                  | manage table/open.t
          OPTIMIZE open.t REWRITE DATA USING BIN_PACK                    | write table/open.t
          UNLOAD (SELECT 1 a) TO 's3://landing/out/' WITH (format='JSON')       | write store/landing/out/
          UNLOAD (SELECT 1 a) TO 's3://landing/mine/link/o/' WITH (format='JSON') | write store/landing/secret/o/
          CREATE TABLE mine.l (a int) LOCATION 's3://landing/t/' TBLPROPERTIES ('table_type'='ICEBERG') | write store/landing/t/
          """)
  void aStatementNeedsEachTableAndFolder(String sql, String need) {
    assertThat(as("analyst").run("sql", sql).err())
        .contains("ACCESS_DENIED", "not allowed to " + need);
  }

  @Test
  void theStatusQuotesNoDataThatItsReaderMayNotRead() throws IOException {
    admin.write("landing/pay/a.csv", "id\nprivate-value\n");
    assertThat(admin.run("run", "pay").exit()).isEqualTo(1);

    assertThat(admin.run("status", "--json").out()).contains("private-value");
    assertThat(as("monitor").run("status", "--json").out())
        .contains("run-failed")
        .doesNotContain("private-value");
  }

  @Test
  void whatIsAllowedWorksAndTheRestIsNotEvenNamed() {
    Terminal analyst = as("analyst");

    analyst.ok(
        "sql", "CREATE TABLE mine.copy AS SELECT * FROM open.fine; UPDATE mine.copy SET id = 5");
    analyst.ok(
        "sql", "UNLOAD (SELECT * FROM mine.copy) TO 's3://landing/mine/out/' WITH (format='JSON')");
    analyst.ok("load", "landing/mine/a.csv", "--into", "mine.loaded");

    assertThat(analyst.ok("sql", "SHOW DATABASES")).contains("open").doesNotContain("closed");
    assertThat(analyst.ok("sql", "SELECT * FROM information_schema.columns"))
        .contains("leaky")
        .doesNotContain("salaries");
    assertThat(analyst.run("sql", "SHOW TABLES IN closed").err()).contains("no database");
    assertThat(analyst.run("sql", "SELECT * FROM open.salaries").err()).doesNotContain("closed");
    assertThat(caller("analyst").send("GET", "/iceberg/v1/namespaces", "").body())
        .contains("open")
        .doesNotContain("closed");
    assertThat(
            caller("analyst")
                .aws("AmazonAthena.ListDatabases", "{\"CatalogName\": \"AwsDataCatalog\"}")
                .body())
        .contains("open")
        .doesNotContain("closed");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "landing/secret/a.csv",
        "landing/mine/../secret/a.csv",
        "landing/mine/link/a.csv",
        ".firn/admin.key",
        "firn.yaml"
      })
  void aLoadStaysWithinTheFoldersGranted(String file) {
    String request =
        Json.write(Map.of("files", List.of(folder + "/" + file), "into", "mine.stolen"));

    assertThat(caller("analyst").send("POST", "/api/loads", request).statusCode()).isEqualTo(403);
  }

  @Test
  void aJobCannotReachAnotherFolderByALink() {
    String preview =
        """
        {"name": "b-j", "at": "a", "job": {"dataflow": {"script": "source() ~> a", "sources": {"a": {"from": "landing/mine/link/"}}}}}\
        """;

    assertThat(caller("builder").send("POST", "/api/dataflows/preview", preview).body())
        .contains("not allowed to read store/landing/secret/a.csv");
  }

  @Test
  void aSnapshotOfAnotherTableCannotBeCommitted() {
    as("analyst").ok("sql", "CREATE TABLE mine.decoy AS SELECT 1 AS id");
    JsonNode snapshot =
        Json.read(
                caller("admin")
                    .send("GET", "/iceberg/v1/namespaces/closed/tables/salaries", "")
                    .body(),
                JsonNode.class)
            .at("/metadata/snapshots/0");

    assertThat(
            caller("analyst")
                .send(
                    "POST",
                    "/iceberg/v1/namespaces/mine/tables/decoy",
                    "{\"requirements\": [], \"updates\": [{\"action\": \"add-snapshot\","
                        + " \"snapshot\": "
                        + snapshot
                        + "}]}")
                .statusCode())
        .isEqualTo(403);
  }

  @Test
  void anAthenaQueryIsItsPrincipalsAlone() {
    Caller analyst = caller("analyst");
    String id =
        analyst
            .aws(
                "AmazonAthena.StartQueryExecution",
                "{\"QueryString\": \"SELECT * FROM closed.salaries\"}")
            .body();

    await()
        .untilAsserted(
            () ->
                assertThat(analyst.aws("AmazonAthena.GetQueryExecution", id).body())
                    .contains("FAILED", "not allowed to read"));
    assertThat(caller("builder").aws("AmazonAthena.GetQueryExecution", id).body())
        .contains("QUERY_EXECUTION_NOT_FOUND");
    assertThat(caller("builder").aws("AmazonAthena.ListQueryExecutions", "{}").body())
        .isEqualTo("{\"QueryExecutionIds\":[]}");
    assertThat(caller("admin").aws("AmazonAthena.GetQueryExecution", id).body())
        .contains("salaries");
  }

  @Test
  void noPrincipalPreparesAStatementForAnother() {
    BiFunction<String, String, String> start =
        (who, sql) ->
            caller(who)
                .aws("AmazonAthena.StartQueryExecution", "{\"QueryString\": \"" + sql + "\"}")
                .body();
    Function<String, String> text =
        who ->
            caller(who)
                .aws(
                    "AmazonAthena.GetPreparedStatement",
                    "{\"WorkGroup\": \"primary\", \"StatementName\": \"s\"}")
                .body();
    assertThat(start.apply("admin", "PREPARE s FROM SELECT * FROM closed.salaries"))
        .contains("QueryExecutionId");

    String id = start.apply("analyst", "EXECUTE s");

    await()
        .untilAsserted(
            () ->
                assertThat(caller("admin").aws("AmazonAthena.GetQueryExecution", id).body())
                    .contains("FAILED", "not allowed to read"));
    assertThat(start.apply("analyst", "DEALLOCATE PREPARE s")).contains("an admin's");
    assertThat(start.apply("analyst", "PREPARE s FROM SELECT 'mine'")).contains("QueryExecutionId");
    assertThat(text.apply("analyst")).contains("mine");
    assertThat(List.of(text.apply("admin"), text.apply("builder")))
        .allMatch(seen -> seen.contains("salaries"));
  }

  @Test
  void aRunHasItsPrincipalsRightsOrJustWhatItNames() {
    String elsewhere = "{\"--TARGET_TABLE\": \"open.b\"}";

    assertThat(admin.run("run", "plain", "--input", elsewhere).err())
        .contains("job plain: it is not allowed to write table/open.b", "run-as");
    assertThat(admin.ok("run", "wide", "--input", elsewhere)).contains("open.b");
    assertThat(admin.run("run", "tells").err())
        .contains("States.Permissions", "loader: it is not allowed to put topic/ops");
    assertThat(as("builder").ok("runs")).doesNotContain("plain", "tells");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          principals: {b-p: {allow: ['read table/*']}}                         | read table/*
          principals: {other: {}}                                              | manage principal/other
          jobs: {b-j: {command: {run: [id]}}}                                  | only an admin
          stores: {b-s: {url: /}}                                              | only an admin
          topics: {b-t: {webhook: ['${env:SECRET}']}}                          | only an admin
          functions: {b-f: {url: 'http://127.0.0.1:1/'}}                       | only an admin
          {stores: {landing: {url: landing}}, jobs: {plain: {load: {from: landing/mine/, into: mine.t}}}} | manage job/plain
          streams: {b-s: {into: open.t}}                                        | write table/open.t
          tables: {closed.salaries: {columns: {id: int}}}                      | read table/closed.salaries
          tables: {mine.t: {columns: {id: int}, checks: ['CustomSql "SELECT max(id) FROM closed.salaries" > 9']}} | read table/*
          {topics: {b-t: {}}, rules: {b-r: {table: closed.salaries, start: b-t}}} | read table/closed.salaries
          """)
  void noOneDefinesMoreThanTheyMayDo(String yaml, String refusal) throws IOException {
    admin.write("b/a.yaml", "project: b");
    admin.write("b/b.yaml", yaml);

    assertThat(as("builder").run("apply", "--project", "b", "--yes").err())
        .contains("ACCESS_DENIED", refusal);
  }

  @Test
  void aRunNeverHasMoreRightsThanWhoeverDefinedIt() throws IOException {
    admin.write(
        "c/firn.yaml",
        """
        project: c
        jobs: {b-copy: {sql: {run: SELECT * FROM closed.salaries, into: mine.copied}}}
        workflows:
          b-any: {role-arn: 'arn:aws:iam::1:role/loader', states: {StartAt: A, States: {A: {Type: Task, End: true,
            Resource: 'arn:aws:states:::athena:startQueryExecution.sync', Parameters: {QueryString.$: $.sql}}}}}
        """);
    as("builder").ok("apply", "--project", "c", "--yes");
    admin.ok("apply", "--project", "c", "--yes");

    assertThat(admin.run("run", "b-copy").err())
        .contains("not allowed to read table/closed.salaries");
    assertThat(
            admin
                .run("run", "b-any", "--input", "{\"sql\": \"INSERT INTO open.t VALUES (7)\"}")
                .err())
        .contains("not allowed to write table/open.t");
    assertThat(as("builder").run("keys", "issue", "admin").err()).contains("only an admin");
  }

  @Test
  void keysAreRotatedRevokedAndAuditedAndTheirSecretsAreNotStored() throws IOException {
    admin.write("k/firn.yaml", "project: k\nprincipals: {temp: {allow: [read table/open.t]}}");
    admin.ok("apply", "--project", "k", "--yes");
    Caller first = caller("temp");
    JsonNode next = admin.run("keys", "rotate", first.id(), "--json").json();
    Caller second = new Caller(address, next.at("/key/id").asText(), next.get("secret").asText());
    assertThat(List.of(first, second)).extracting(AccessTest::loadTable).containsExactly(200, 200);
    assertThat(admin.ok("keys"))
        .containsPattern(first.id() + " +temp .* active until")
        .doesNotContain(first.secret());

    admin.ok("keys", "revoke", first.id());
    assertThat(List.of(first, second)).extracting(AccessTest::loadTable).containsExactly(401, 200);
    assertThat(second.send("GET", "/api/status", "").statusCode()).isEqualTo(403);

    admin.write("k/firn.yaml", "project: k");
    admin.ok("apply", "--project", "k", "--yes");
    admin.write("k/firn.yaml", "project: k\nprincipals: {temp: {allow: [read table/open.t]}}");
    admin.ok("apply", "--project", "k", "--yes");
    assertThat(loadTable(second)).as("a new principal of the name").isEqualTo(401);

    assertThat(
            admin
                .ok(
                    "sql",
                    "--format",
                    "csv",
                    "SELECT DISTINCT principal, call, need, allowed FROM firn.audit WHERE principal"
                        + " = 'temp' OR need LIKE '%/temp'")
                .lines())
        .contains(
            "admin,POST /api/apply,delete principal/temp,true",
            "admin,POST /api/keys/{id}/revoke,manage principal/temp,true",
            "temp,a request,a valid key,false",
            "temp,GET /api/status,read server/status,false");
    for (String file : List.of("state.db", "state.db-wal")) {
      assertThat(Files.readString(folder.resolve(".firn/" + file), ISO_8859_1))
          .doesNotContain(first.secret(), second.secret());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          principals: {p: {allow: [put table/db.t]}}  | use read or write or manage
          principals: {p: {allow: [read tables/x]}}   | is not one of the choices
          principals: {p: {allow: [read db.t]}}       | write VERB KIND/NAME
          principals: {admin: {}}                     | own principal
          {principals: {p: {}}, stores: {s: {url: s}}, jobs: {j: {run-as: p, load: {from: s/a/, into: d.t}}}} | p is not allowed to read store/s/a/*
          """)
  void aWrongGrantFailsValidation(String yaml, String problem) throws IOException {
    admin.write("v/a.yaml", "project: v");
    admin.write("v/b.yaml", yaml);

    assertThat(admin.run("validate", "--project", "v").err()).contains("b.yaml:1", problem);
  }

  @Test
  void tlsIsBySettingAndNothingLeavesLoopbackInTheClearUnasked(@TempDir Path other)
      throws Exception {
    assertThat(new Terminal(other, Map.of("FIRN_LISTEN", "192.0.2.1")).run("serve").err())
        .contains("in the clear", "allow-plain-http");
    Home home = Home.create(other.resolve(".firn"));
    Path store = home.root().resolve("tls.p12");
    new ProcessBuilder(
            Splitter.on(' ')
                .splitToList(
                    Path.of(System.getProperty("java.home"), "bin", "keytool")
                        + " -genkeypair -keyalg EC -dname CN=firn -ext san=ip:127.0.0.1 -storepass"
                        + " changeit -keystore tls.p12"))
        .directory(home.root().toFile())
        .start()
        .waitFor();
    Files.writeString(home.settings(), "tls-keystore: tls.p12");
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(KeyStore.getInstance(store.toFile(), "changeit".toCharArray()));
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(null, trust.getTrustManagers(), null);

    try (Server secure =
        new Server(home, Seams.real().with(Map.of("FIRN_TLS_PASSWORD", "changeit")))) {
      secure.start(0, Activity.UNHEARD);

      assertThat(secure.addresses().get(1)).hasScheme("https");
      assertThat(
              HttpClient.newBuilder()
                  .sslContext(tls)
                  .build()
                  .send(
                      HttpRequest.newBuilder(secure.addresses().get(1).resolve("/health")).build(),
                      HttpResponse.BodyHandlers.ofString())
                  .body())
          .contains("ok");
      assertThat(new Terminal(other).ok("keys")).contains("No keys");
    }
  }

  private static int loadTable(Caller caller) {
    return caller.send("GET", "/iceberg/v1/namespaces/open/tables/t", "").statusCode();
  }

  private static Caller caller(String principal) {
    return Caller.of(address, server.firn().keys().issue(new Keys.Issue(principal, null, null)));
  }

  private static Terminal as(String principal) {
    return new Terminal(
        folder, Map.of("FIRN_URL", address.toString(), "FIRN_TOKEN", caller(principal).token()));
  }
}
