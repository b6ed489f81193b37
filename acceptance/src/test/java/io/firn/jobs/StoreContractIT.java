package io.firn.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import io.firn.core.Progress;
import io.firn.core.TableName;
import io.firn.core.access.Rights;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Problem;
import io.firn.core.settings.JsonText;
import io.firn.ingest.ledger.Load;
import io.firn.ingest.ledger.Outcome;
import io.firn.ingest.output.PublicationStep;
import io.firn.jobs.access.GuardedFirn;
import io.firn.jobs.athena.Athena;
import io.firn.jobs.athena.AthenaQuery;
import io.firn.jobs.dataflow.FlowPreview;
import io.firn.jobs.erase.Erasure;
import io.firn.testbed.Azurite;
import io.firn.testbed.ObjectServer;
import io.firn.testbed.S3Proxy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What every kind of store does alike. */
class StoreContractIT {
  @Nested
  class InAFolder extends Contract {
    @Override
    ObjectServer server() {
      return null;
    }
  }

  @Nested
  class OnS3 extends Contract {
    @Override
    ObjectServer server() {
      return S3Proxy.SHARED.get();
    }
  }

  @Nested
  class OnAzure extends Contract {
    @Override
    ObjectServer server() {
      return Azurite.SHARED.get();
    }
  }

  abstract static class Contract {
    private static final String LOADING =
        """
        stores: {landing: {url: '$TOP/landing'}}
        tables: {db.t: {columns: {id: int}}}
        jobs: {load: {load: {from: landing/raw/, into: db.t}}}
        rules: {arrived: {files: landing/raw/**, start: load%s}}
        """;
    private static final String STORE = "stores: {lake: {url: '$TOP/lake'}}\n";

    @AutoClose StoreRig store;
    Rig rig;

    abstract ObjectServer server();

    @BeforeEach
    void open(@TempDir Path root) {
      store = new StoreRig(root, server(), Map.of());
      rig = store.rig;
    }

    @Test
    void noGrantOnAStoreOpensTheTablesOrTheWarehouseInIt(@TempDir Path root) throws IOException {
      store.close();
      store = new StoreRig(root, server(), Map.of("FIRN_WAREHOUSE", "$TOP/firn"));
      rig = store.rig;
      store.put("open.csv", "id\n1\n");
      store.put("firn/stray/a.csv", "id\n7\n");
      store.put(".firn-spark-1/stray/a.csv", "id\n7\n");
      rig.firn.write("flow.dfs", "source(output(id as integer)) ~> s\ns sink() ~> out");
      String project =
          """
          stores: {lake: {url: '$TOP'}}
          tables: {db.t: {columns: {id: int}}}
          jobs:
            load: {load: {from: lake/, into: db.t}}
            query: {sql: {files: {f: 'lake/${run:key}'}, run: SELECT * FROM f, into: db.t, mode: append}}
            flow: {dataflow: {script: flow.dfs, sources: {s: {from: 'lake/${run:key}'}}, sinks: {out: {into: db.t}}}}
            crawl: {crawl: {from: lake/, database: found}}
          principals: {clerk: {allow: [read store/lake/*, write table/db.t]}}
          """;
      store.apply(project);
      rig.firn.query("CREATE TABLE db.pay AS SELECT 8 AS id");
      rig.firn.query(
          "CREATE TABLE db.placed WITH (location = 's3://lake/placed/') AS SELECT 9 AS id");
      List<String> closed =
          store.keys("").stream().filter(key -> key.matches(".*(\\.parquet|stray.*)")).toList();
      assertThat(closed).hasSize(4);

      Firn clerk = new GuardedFirn(rig.firn.firn, rig.firn.firn.access().of("clerk", "key"));
      String refusal = "no part of a store";
      for (String file : closed) {
        for (String key : List.of(file, file.replaceFirst("/[^/]*$", ""))) {
          String input = "{\"key\": \"%s\"}".formatted(key);
          assertThat(
                  store
                      .run("load", "{\"--SOURCE_PATH\": \"s3://lake/%s\"}".formatted(key))
                      .run()
                      .failure()
                      .cause())
              .contains(refusal);
          assertThat(store.run("query", input).run().failure().cause()).contains(refusal);
          assertThat(store.run("flow", input).run().failure().cause()).contains(refusal);
          assertThatThrownBy(
                  () ->
                      rig.firn.firn.preview(
                          new FlowPreview.Wish(
                              "flow", null, Map.of(), "s", 1, null, new JsonText(input))))
              .hasMessageContaining(refusal);
          assertThatThrownBy(() -> rig.flows().explain("lake/" + key))
              .hasMessageContaining(refusal);
          assertThatThrownBy(
                  () -> clerk.load(StoreRig.request("db.t", "s3://lake/" + key), Progress.NONE))
              .hasMessageContaining("ACCESS_DENIED");
        }
      }
      store.succeeds("load", "{}");
      store.apply(project.replace("${run:key}", ""));
      store.succeeds("query", "{}");
      store.succeeds("flow", "{}");
      assertThat(store.rows("SELECT id FROM db.t")).containsExactly("1", "1", "1");
      assertThat(store.succeeds("crawl", "{}").output().toString()).doesNotContain("stray");
      assertThat(store.apply(project + "rules: {all: {files: lake/**, start: load}}").backlogs())
          .allMatch(backlog -> backlog.files() == 1);
      assertThatThrownBy(
              () -> store.apply(project + "rules: {all: {files: lake/firn/, start: load}}"))
          .hasMessageContaining(refusal);
    }

    private void awaitIds(String... ids) {
      rig.until(
          () -> assertThat(store.rows("SELECT id FROM db.t ORDER BY 1")).containsExactly(ids));
    }

    @Test
    void aRuleFollowsNewFilesAndBackfillsOldOnes() throws IOException {
      store.put("landing/raw/2030/old.csv.gz", TestFirn.gzip("id\n1\n".getBytes(UTF_8)));
      Path gone = store.put("landing/raw/gone.csv", "id\n0\n");
      assertThat(store.apply(LOADING.formatted("")).backlogs())
          .extracting(Status.Backlog::files)
          .containsExactly(2);
      Files.delete(gone);
      rig.serve();
      for (String ignored :
          List.of("raw/a.csv.part", "raw/.x/a.csv", "raw/_SUCCESS", "rawer/a.csv")) {
        store.put("landing/" + ignored, "id\n0\n");
      }
      Path fresh = store.put("landing/raw/注文 1+1%.csv", "id\n2\n");
      awaitIds("2");

      assertThat(rig.flows().explain("landing/raw/2030/old.csv.gz").rules().get(0).reason())
          .contains("firn backfill arrived");
      assertThat(rig.flows().explain(fresh.toString()).rules().get(0).reason())
          .contains("started run");
      rig.flows().backfill("arrived", new Flows.Period(null, null));
      awaitIds("1", "2");
      rig.ended("load", 2);
      assertThat(rig.status().backlogs()).isEmpty();

      rig.reopen();
      rig.serve();
      store.put("landing/raw/later.csv", "id\n3\n");
      awaitIds("1", "2", "3");
      rig.ended("load", 3);
      assertThat(store.rows("SELECT source FROM firn.loads")).hasSize(3).contains(fresh.toString());
    }

    @Test
    void aFileWaitsForItsMarker() throws IOException {
      store.apply(LOADING.formatted(", done-marker: .done"));
      rig.serve();
      store.put("landing/raw/a.csv", "id\n1\n");
      rig.until(
          () ->
              assertThat(rig.status().rules().get(0).waiting())
                  .extracting(Status.Waiting::reason)
                  .containsExactly("its marker a.csv.done has not come since it was written"));

      store.put("landing/raw/a.csv.done", "");

      awaitIds("1");
    }

    @Test
    void theLedgerJudgesRepeatedGrownChangedAndCopiedFiles() throws IOException {
      store.apply(LOADING.formatted(""));
      Path file = store.put("landing/raw/a.csv", "id\n1\n");
      assertThat(store.load("db.t", file.toString()).rows()).isEqualTo(1);
      assertThat(outcomes("s3://landing/raw/")).containsExactly(Outcome.SKIPPED);

      store.put("landing/raw/a.csv", "id\n1\n2\n");
      assertThat(outcomes("s3://landing/**/*.csv")).containsExactly(Outcome.LOADED);
      store.put("landing/raw/b.csv", "id\n1\n2\n");
      store.put("landing/raw/a.csv", "id\n3\n4\n");
      assertThat(store.load("db.t", "s3://landing/raw").problems())
          .extracting(Problem::code)
          .containsExactly(Code.FILE_CHANGED, Code.SAME_CONTENT);
      assertThat(store.rows("SELECT id FROM db.t ORDER BY 1")).containsExactly("1", "2");

      Files.delete(file.resolveSibling("b.csv"));
      assertThat(rig.status().unresolved())
          .extracting(Load::source)
          .containsExactly(file.toString());
      store.put("landing/raw/a.csv", "id\n1\n2\n");
      assertThat(outcomes("s3://landing/raw/a.csv")).containsExactly(Outcome.SKIPPED);
      assertThat(rig.status().unresolved()).isEmpty();
      assertThatThrownBy(() -> store.load("db.t", "s3://landing/raw/none.csv"))
          .hasMessageContaining("no file has this name");
      assertThat(
              rig.firn
                  .firn
                  .erase(new Erasure.Order(TableName.parse("db.t"), "id = 2", false), Progress.NONE)
                  .sources())
          .containsExactly(file.toString());
    }

    private List<Outcome> outcomes(String address) {
      return Lists.transform(store.load("db.t", address).loads(), Load::outcome);
    }

    @Test
    void aCallerLoadsOnlyFromTheFoldersThatItMayRead() throws IOException {
      store.apply(
          LOADING.formatted("")
              + "principals: {clerk: {allow: [read store/landing/raw/*, write table/db.t]}}");
      store.put("landing/raw/a.csv", "id\n1\n");
      Path secret = store.put("landing/secret/b.csv", "id\n2\n");
      Path outside = store.put("beside.csv", "id\n3\n");
      Firn clerk = new GuardedFirn(rig.firn.firn, rig.firn.firn.access().of("clerk", "key"));

      for (Object refused :
          List.of(secret, outside, "s3://landing/**", "s3://landing/secret/none")) {
        assertThatThrownBy(
                () -> clerk.load(StoreRig.request("db.t", refused.toString()), Progress.NONE))
            .hasMessageContaining("ACCESS_DENIED");
      }
      for (String allowed :
          List.of("s3://landing/raw", "s3://landing/raw/", "s3://landing/raw/a.csv")) {
        assertThat(clerk.load(StoreRig.request("db.t", allowed), Progress.NONE).loads()).hasSize(1);
      }
    }

    @Test
    void aJobReplacesOnlyItsOwnFilesAndOthersReadThem() throws IOException {
      store.apply(
          STORE
              + """
              jobs:
                write:
                  sql:
                    run: "SELECT * FROM (VALUES (${run:n}, 'a b'), (10, ${run:day})) t (id, day)"
                    to: lake/out/
                    partition-by: [day]
                    overwrite-scope: table
                sum: {sql: {files: {f: lake/out/}, run: 'SELECT sum(id) AS n FROM f', to: lake/sum.csv}}
                crawl: {crawl: {from: lake/out/, database: db, table: out}}
              """);
      store.put("lake/out/README", "not Firn's");
      store.succeeds("write", "{\"n\": 1, \"day\": \"x\"}");
      store.succeeds("crawl", "{}");
      store.succeeds("write", "{\"n\": 2, \"day\": \"y\"}");

      assertThat(store.keys("lake/out")).hasSize(3).contains("README", "day=y/firn-00000.parquet");
      String all = "SELECT id, day FROM db.out ORDER BY 1";
      assertThat(store.rows(all)).as("until the next crawl").containsExactly("1|a b", "10|x");
      store.succeeds("crawl", "{}");
      assertThat(store.rows(all)).containsExactly("2|a b", "10|y");
      Files.delete(store.top.resolve("lake/out/README"));
      store.succeeds("sum", "{}");
      store.succeeds("sum", "{}");
      assertThat(store.read("lake/sum.csv")).isEqualTo("n\n12\n");

      store.put("lake/sum.csv", "n\n99\n");
      assertThat(store.run("sum", "{}").run().failure().cause()).contains("Firn did not write it");
      rig.firn.query("DROP TABLE db.out");
      store.succeeds("write", "{\"n\": 3, \"day\": \"z\"}");
      assertThat(store.keys("lake/.firn-files")).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(PublicationStep.class)
    void aPublicationThatIsCutOffIsFinishedOnce(PublicationStep step) throws IOException {
      store.apply(
          STORE
              + """
              jobs:
                write:
                  sql:
                    run: 'SELECT id, id AS part FROM (VALUES ${run:n}, ${run:n} + 1) t (id)'
                    to: lake/out/
                    format: csv
                    partition-by: [part]
                    overwrite-scope: table
              """);
      store.succeeds("write", "{\"n\": 1}");
      AtomicBoolean hasFailed = new AtomicBoolean();
      rig.points =
          point -> {
            if (point == step && !hasFailed.getAndSet(true)) {
              throw new UncheckedIOException(new IOException("cut off"));
            }
          };

      store.succeeds("write", "{\"n\": 2}");
      store.succeeds("write", "{\"n\": 3}");

      assertThat(hasFailed).isTrue();
      assertThat(store.keys("lake"))
          .containsExactly("out/part=3/firn-00000.csv", "out/part=4/firn-00000.csv");
    }

    @Test
    void aCrawlFollowsOtherPeoplesFiles() throws Exception {
      store.apply(STORE + "jobs: {crawl: {crawl: {from: lake/, database: db}}}");
      store.put("lake/texts/day=1/a.csv", "id\n1\n");
      Path leaving = store.put("lake/texts/day=2/b.csv", "id\n2\n");
      store.put(
          "lake/columns/a.parquet", Files.readAllBytes(rig.firn.parquet("p", "SELECT 7 AS id")));
      store.put("lake/delta/_delta_log/0.json", "{}");
      store.put("lake/iceberg/metadata/1.metadata.json", "{\"a\": 1}");
      store.succeeds("crawl", "{}");
      Files.delete(leaving);
      store.put("lake/texts/day=1/a.csv", "id\n3\n");
      store.succeeds("crawl", "{}");

      assertThat(store.rows("SHOW TABLES IN db")).containsExactly("columns", "texts");
      assertThat(store.rows("SELECT id, day FROM db.texts")).containsExactly("3|1");
      assertThat(store.rows("SELECT id FROM db.columns")).containsExactly("7");
    }

    @Test
    void unloadAndAthenaWriteToAStore() throws IOException {
      store.apply(STORE);
      String unload =
          "UNLOAD (SELECT 1 AS id) TO '%s' WITH (format = 'JSON', compression = 'none')";
      rig.firn.query(unload.formatted(store.top + "/lake/out/"));
      assertThatThrownBy(() -> rig.firn.query(unload.formatted("s3://lake/out/")))
          .hasMessageContaining("already has files");
      assertThatThrownBy(() -> rig.firn.query(unload.formatted(store.top + "/beside/")))
          .isInstanceOf(FirnException.class);
      Athena athena = rig.firn.firn.athena();
      String id =
          athena.start(
              new AthenaQuery.Order(
                  "SELECT 2 AS n", null, List.of(), "primary", "s3://lake/results/"),
              null,
              null,
              Rights.UNLIMITED);
      athena.ended(id).join();

      assertThat(store.keys("")).hasSize(2);
      assertThat(store.read("lake/out/" + store.keys("lake/out").get(0))).isEqualTo("{\"id\":1}\n");
      assertThat(store.read("lake/results/" + id + ".csv")).isEqualTo("\"n\"\n\"2\"\n");
    }

    @Test
    void aValidatedDataFlowWritesOnlyGoodDays() throws IOException {
      store.applyExample("hires");
      String day = "{\"day\": \"2027-03-01\"}";
      String key = "inbox/2027-03-01/hires.csv";
      Path samples = rig.firn.root.resolve("samples");
      store.put(key, Files.readString(samples.resolve("unknown-tariff.csv")));
      assertThat(store.run("tidy-hires", day).run().failure().cause())
          .contains(store.top.resolve(key) + ":3", "'knownTariff'");
      assertThat(store.keys("outbox")).isEmpty();

      Path source = store.put(key, Files.readString(samples.resolve("hires.csv")));
      store.succeeds("tidy-hires", day);
      Files.delete(source);
      assertThat(store.succeeds("tidy-hires", day).output().toString()).contains("found no file");

      assertThat(store.keys("outbox")).containsExactly("2027-03-01/hires.csv");
      assertThat(store.read("outbox/2027-03-01/hires.csv"))
          .hasLineCount(5)
          .startsWith("bike,station,minutes,tariff,day\nB0412,Hauptbahnhof,14,1,2027-03-01\n");
    }

    @Test
    void aNightlyGraphUnloadsTotalsAndCrawls() throws IOException {
      store.applyExample("nightly");

      store.succeeds("nightly", "{\"scheduled_date\": \"2027-01-02\"}");

      assertThat(store.keys("lake/exports/sales")).containsExactly("firn-00000.parquet");
      assertThat(store.rows("SELECT * FROM reports.totals")).isNotEmpty();
    }
  }
}
