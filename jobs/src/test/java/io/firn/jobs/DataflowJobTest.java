package io.firn.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.firn.core.Checkpoint;
import io.firn.core.Json;
import io.firn.core.error.FirnException;
import io.firn.core.settings.JsonText;
import io.firn.jobs.dataflow.FlowPreview;
import io.firn.workflow.run.Run;
import io.firn.workflow.run.RunStatus;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Data flows as jobs: their sources, sinks, checks and repeats. */
class DataflowJobTest {
  private static final Path ARTICLE = Path.of("../../shared/seeds/002_bd939c7dc1bab241.txt");
  private static final String STORES = "stores: {src: {url: src}, dst: {url: dst}}\n";
  private static final int HALTED = 77;

  @TempDir Path root;
  @AutoClose TestFirn firn;

  /** Takes the folder and the point to halt at, in the run of the job {@code flow}. */
  public static void main(String[] arguments) {
    Consumer<Checkpoint> halt =
        point -> {
          if (point.name().equals(arguments[1])) {
            Runtime.getRuntime().halt(HALTED);
          }
        };
    DataflowJobTest test = new DataflowJobTest();
    test.firn =
        new TestFirn(
            Path.of(arguments[0]),
            new Seams(
                InstantSource.fixed(TestFirn.START), halt, UnaryOperator.identity(), 0, Map.of()));
    test.run("{}");
    System.exit(1);
  }

  @ParameterizedTest
  @EnumSource(TestFirn.Route.class)
  void theArticlesFlowRunsAsItIsWritten(TestFirn.Route route) throws IOException {
    assumeTrue(Files.exists(ARTICLE), "skipped: ../shared is absent");
    String article = Files.readString(ARTICLE);
    String folder = "\"%s/" + between(article, "@convertFromUtc", "')") + "\"";
    String good = between(article, "ID,NAME", "5,test5,50,2,000-0000-0000,000-0000\n");
    String tidy = between(article, "id,name", "5,test5,50,2,000-0000-0000,000-0000\n");
    Instant lateInLondon = Instant.parse("2031-03-04T15:30:00Z");
    firn =
        new TestFirn(
            root,
            new Seams(
                InstantSource.fixed(lateInLondon),
                point -> {},
                UnaryOperator.identity(),
                route == TestFirn.Route.DIRECT ? 0 : 1 << 20,
                Map.of()));
    define(
        between(article, "source(output(", "~> dstResource"),
        "sources: {srcResource: {from: %s, file: src.csv}}, sinks: {dstResource: {to: %s}}"
            .formatted(folder.formatted("src"), folder.formatted("dst")));
    Path written = root.resolve("dst/2031-03-05/dst.csv");

    Path source = firn.write("src/2031-03-05/src.csv", good.replace("test4,40,2", "test4,40,3"));
    assertThat(failure("{}"))
        .contains("src.csv:5", "'assert1'", "\"name\":\"test4\"", "\"gender\":\"3\"");
    assertThat(written).doesNotExist();

    Files.writeString(source, good);
    assertThat(output("{}").get("rows").asLong()).isEqualTo(5);
    assertThat(written).hasContent(tidy);

    Files.delete(source);
    assertThat(output("{}").toString())
        .contains("\"rows\":0", "found no file at src/2031-03-05/src.csv");
    assertThat(written).hasContent(tidy);
  }

  @ParameterizedTest
  @EnumSource(TestFirn.Route.class)
  void tagsAreCountedAndKeptThoughLaterStepsDropTheirRows(TestFirn.Route route) throws IOException {
    firn = new TestFirn(root, route);
    firn.write("src/a.csv", "id,n,note\n1,5,\"two\nlines\"\n\nx,6,\n3,many,\n4,8\n");
    firn.write("src/b.csv.gz", TestFirn.gzip("note;id;n\nz;5;-1\n".getBytes(UTF_8)));
    define(
        """
        source(output(id as integer, n as string, gone as date), allowSchemaDrift: true) ~> s
        s cast(output(n as integer), errors: true) ~> c
        c assert(expectTrue(n > 0, true, 'positive')) ~> a
        a filter(n > 0 && !isNull(id)) ~> f
        f sink() ~> out
        """,
        "sources: {s: {from: src/}}, sinks: {out: {to: dst/out.json}}");
    JsonNode receipt = output("{}");
    assertThat(receipt.get("tagged").findValuesAsText("rows")).containsExactly("1", "1", "1");
    assertThat(receipt.get("notes").toString()).contains("lacks 'gone'");
    assertThat(
            firn.rows(
                "SELECT rule, regexp_extract(source, '[^/]*$'), line, reason, original FROM"
                    + " dataflow.flow_tagged ORDER BY 2, 3"))
        .containsExactly(
            "s|a.csv|5|id is 'x', which is no"
                + " integer|{\"id\":\"x\",\"n\":\"6\",\"gone\":null,\"note\":null}",
            "c|a.csv|6|n is 'many', which is no"
                + " integer|{\"id\":\"3\",\"n\":\"many\",\"gone\":null,\"note\":null}",
            "positive|b.csv.gz|2|the condition is not"
                + " true|{\"id\":\"5\",\"n\":\"-1\",\"gone\":null,\"note\":\"z\"}");
    assertThat(root.resolve("dst/out.json"))
        .hasContent(
            "{\"id\":1,\"n\":5,\"gone\":null,\"note\":\"two\\n"
                + "lines\"}\n"
                + "{\"id\":4,\"n\":8,\"gone\":null,\"note\":null}\n");
  }

  @Test
  void aTimeIsCopiedUnchangedBetweenTablesOfAnyZone() {
    firn = new TestFirn(root);
    String definition =
        "columns: {instant: timestamptz, clock: timestamp, more: array<timestamptz>}, zone:"
            + " Europe/Berlin";
    String from = firn.table(definition);
    String into = firn.table(definition);
    // Berlin's clocks skip 02:30 on that day.
    firn.loadText(
        from,
        "jsonl",
        "{\"instant\": \"2026-03-29T02:30:00Z\", \"clock\": \"2026-07-01 12:00\", \"more\":"
            + " [\"2026-07-01 12:00\"]}\n");
    define(
        "source(allowSchemaDrift: true) ~> s\ns sink() ~> o\n",
        "sources: {s: {table: %s}}, sinks: {o: {into: %s}}".formatted(from, into));

    output("{}");

    assertThat(firn.rows("SELECT instant, clock, more[1] FROM " + into))
        .containsExactly(
            "2026-03-29 02:30:00.000 UTC|2026-07-01 12:00:00.000|2026-07-01 10:00:00.000 UTC");
  }

  @Test
  void nothingIsWrittenIfAnyAssertionOrSinkFails() throws IOException {
    firn = new TestFirn(root, TestFirn.Route.DIRECT);
    firn.write("src/a.csv", "id\n1\n2\n");
    Path foreign = firn.write("dst/last.csv", "someone else's");
    define(
        """
        parameters{ most as integer (1) }
        source(output(id as integer)) ~> s
        s derive(token = uuid()) ~> d
        d sink() ~> first
        d sink(partitionBy('key', 0, id)) ~> parts
        d sink() ~> last
        d assert(expectTrue(id <= $most, false, 'small'), abort: true) ~> leadsNowhere
        """,
        "sources: {s: {from: src/a.csv}}, sinks: {first: {into: db.t}, parts: {to: dst/parts},"
            + " last: {to: dst/last.csv}}");
    assertThat(failure("{}")).contains("a.csv:3", "'small'");
    assertThat(failure("{\"most\": 1.5}")).contains("'most' is '1.5', which is no integer");
    Flows.Detail blocked = run("{\"most\": 2}");
    assertThat(Json.write(blocked)).contains("is in the way");
    assertThat(firn.filesIn("dst")).containsExactly("last.csv");
    assertThat(firn.firn.lake().names()).isEmpty();

    Files.delete(foreign);
    assertThat(finish(firn.firn.flows().retry(blocked.run().id())).output().get("rows").asLong())
        .isEqualTo(6);
    assertThat(Files.readAllLines(foreign).subList(1, 3))
        .isEqualTo(firn.rows("SELECT CAST(id AS varchar) || ',' || token FROM db.t ORDER BY id"));
    assertThat(firn.filesIn("dst/parts"))
        .hasSize(2)
        .allMatch(file -> file.matches("id=[12]/.*\\.parquet"));
  }

  @Test
  void alterRowChangesATableByKey() {
    firn = new TestFirn(root);
    firn.loadText("db.stock", "csv", "sku,n\na,1\nb,2\nc,3\nkeep,4\n");
    firn.loadText(
        "db.moves", "csv", "sku,n,op\na,10,u\nb,0,d\nnew,5,s\nghost,6,u\nc,7,i\nnew,8,s\n");
    define(
        """
        source(output(SKU as string, n as integer, op as string), query: 'SELECT TOP 9 * FROM dbo.moves') ~> s
        s alterRow(updateIf(op == 'u'), deleteIf(op == 'd'), upsertIf(op == 's')) ~> a
        a sink(insertable: false, updateable: true, deletable: true, upsertable: true, keys: ['SKU'], mapColumn(SKU, n)) ~> out
        """,
        "sources: {s: {query: 'SELECT * FROM db.moves WHERE n < ${run:most} ORDER BY n'}}, sinks:"
            + " {out: {into: db.stock}}, tagged-into: db.left_out");
    assertThat(output("{\"most\": 99}").at("/tagged/0/rows").asLong()).isEqualTo(2);
    assertThat(firn.rows("SELECT * FROM db.stock ORDER BY sku"))
        .containsExactly("a|10", "c|3", "keep|4", "new|8");
    assertThat(firn.rows("SELECT reason FROM db.left_out"))
        .containsExactlyInAnyOrder(
            "it was left out, as the table has no row to update",
            "it was left out, as the sink allows no insert");
  }

  @Test
  void dialectsAndParametersComeFromTheScriptAndItsJob() throws IOException {
    firn = new TestFirn(root, TestFirn.Route.DIRECT);
    Charset japanese = Charset.forName("windows-31j");
    firn.write("src/[1]/in.txt", "\"東京 \\\"駅\\\"\"|31.01.2024\nNA|\n".getBytes(japanese));
    firn.write("src/1/in.txt", "a wildcard would match this|\n");
    define(
        """
        parameters{ tag as string, sizes as integer[] ([1]) }
        source(output(place as string, day as date 'dd.MM.yyyy'), columnDelimiter: '|', escapeChar: '\\\\',
          columnNamesAsHeader: false, wildcardPaths: ['*.txt']) ~> s
        s derive(tag = $tag, size = $sizes[2]) ~> d
        d sink(quoteAll: true, columnNamesAsHeader: false, partitionFileNames: [($tag + '.txt')]) ~> out
        """,
        """
        parameters: {tag: "@concat(pipeline().parameters.tag, utcNow('yyyy'))", sizes: [1, 2]},
        sources: {s: {from: 'src/${run:part}/', encoding: cp932, null-value: NA}},
        sinks: {out: {to: dst/, encoding: cp932, delimiter: ;}}\
        """);
    output("{\"part\": \"[1]\", \"tag\": \"y\", \"sizes\": [3, 4]}");
    assertThat(Files.readString(root.resolve("dst/y2031.txt"), japanese))
        .isEqualTo("\"東京 \"\"駅\"\"\";\"2024-01-31\";\"y2031\";\"4\"\n;;\"y2031\";\"4\"\n");
    assertThat(failure("{\"part\": \"..\", \"tag\": \"y\"}"))
        .contains("is not a path within a store");
    assertThat(failure("{\"part\": \"[1]\", \"tag\": \"../y\"}"))
        .contains("is not a path within a store");
    assertThat(failure("{\"part\": \"2\", \"tag\": \"y\"}")).contains("found no file");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "id,more/1,2 | the file has 'more', which the source does not declare",
        "other/1 | the file has 'other'",
        "/ | it lacks 'id'",
        "id/1/x | a.csv:3: the row fails 'validateSchema' of s: id is 'x'",
        "id/1/2,3 | a.csv:3: the row has 2 fields"
      })
  void aValidatedSourceRefusesOtherFiles(String lines, String words) {
    firn = new TestFirn(root, TestFirn.Route.DIRECT);
    firn.write("src/a.csv", lines.replace('/', '\n'));
    define(
        "source(output(id as integer), validateSchema: true) ~> s s sink() ~> out",
        "sources: {s: {from: src/}}, sinks: {out: {into: db.t}}");
    assertThat(failure("{}")).contains(words);
  }

  @Test
  void whatWouldGiveOtherOutputThanTheScriptAsksForFails() {
    firn = new TestFirn(root, TestFirn.Route.DIRECT);
    firn.write("src/in/a.json", "{\"id\":1}\n".repeat(2500));
    firn.write("src/other/a.json", "{\"id\":1}\n");
    firn.write("dst/o/old.csv", "id\n");
    String cases =
        """
        source(output(id as long, gone as long), validateSchema: true) ~> s s sink() ~> out | it lacks 'gone'
        source(wildcardPaths: ['\\\\.\\\\./other/*.json']) ~> s s sink() ~> out | is not a path within a store
        source(output(id as long), fileName: 'no', ignoreNoFilesFound: true) ~> s s aggregate(n = count()) ~> g g assert(expectTrue(n > 0, false, 'some'), abort: true) ~> a a sink() ~> out | fails 'some'
        source() ~> s s sink(truncate: true, partitionFileNames: ['x.csv']) ~> out | old.csv
        source() ~> s s sink(format: 'orc') ~> out | the format 'orc'
        source() ~> s s sink(partitionFileNames: ['x.avro']) ~> out | the format 'avro'
        source() ~> s s sink(compressionType: 'bzip2') ~> out | compression 'bzip2'
        source() ~> s s select(mapColumn(n = toDecimal('1234567890123456789012345678901234567', 38, 0))) ~> a s select(mapColumn(n = toDecimal('0.5', 38, 10))) ~> b a, b union(byName: true) ~> u u sink() ~> out | 1234567890123456789012345678901234567
        """;
    for (String line : cases.lines().toList()) {
      int cut = line.indexOf(" | ");
      assertThatThrownBy(
              () -> {
                define(
                    line.substring(0, cut),
                    "sources: {s: {from: src/in/}}, sinks: {out: {to: dst/o/}}");
                throw new IllegalStateException(failure("{}"));
              },
              line)
          .hasMessageContaining(line.substring(cut + 3));
    }
    assertThat(firn.filesIn("dst/o")).containsExactly("old.csv");
  }

  @Test
  void aSinkKeepsItsStyleAndOutlastsAMissingCache() throws IOException {
    firn = new TestFirn(root);
    firn.write("src/a.csv", "id\né\n");
    Path wanted = firn.write("src/b.csv", "id\né\n");
    define(
        """
        source(output(id as string), encoding: 'ISO-8859-1') ~> s
        source(output(id as string), ignoreNoFilesFound: true) ~> w
        w sink(store: 'cache', keys: ['id']) ~> c
        s filter(!isNull(c#lookup(id).id)) ~> f
        f sink(rowDelimiter: '\\r\\n', compressionCodec: 'gzip', truncate: true, partitionFileNames: ['x.csv']) ~> out
        """,
        "sources: {s: {from: src/a.csv, encoding: utf-8}, w: {from: src/b.csv}}, sinks: {out: {to:"
            + " dst/}}");
    output("{}");
    Files.delete(wanted);
    assertThat(output("{}").toString()).contains("out wrote nothing");
    try (InputStream in = new GZIPInputStream(Files.newInputStream(root.resolve("dst/x.csv")))) {
      assertThat(new String(in.readAllBytes(), UTF_8)).isEqualTo("id\r\né\r\n");
    }
  }

  @ParameterizedTest
  @CsvSource({"table: db.t, true", "query: SELECT id FROM db.t, false", "from: src/a.csv, false"})
  void aLaterGoWritesFromTheSameDataOrNotAtAll(String binding, boolean goesOn) throws Exception {
    firn = new TestFirn(root);
    firn.loadText("db.t", "csv", "id\n1\n");
    firn.write("src/a.csv", "id\n1\n");
    define(
        "source(output(id as long)) ~> s s sink() ~> t s sink() ~> parts s sink() ~> u",
        "sources: {s: {"
            + binding
            + "}}, sinks: {t: {into: db.t}, parts: {to: dst/parts/}, u: {into: db.u}}");
    firn.close();
    AtomicBoolean broken = new AtomicBoolean();
    Consumer<Checkpoint> breakOnce =
        point -> {
          if (point.name().equals("FILES_DECIDED") && !broken.getAndSet(true)) {
            throw new IllegalStateException("between two sinks");
          }
        };
    firn =
        new TestFirn(
            root,
            new Seams(
                InstantSource.fixed(TestFirn.START),
                breakOnce,
                UnaryOperator.identity(),
                0,
                Map.of()));
    Run failed = run("{}").run();
    assertThat(failed.status()).isEqualTo(RunStatus.FAILED);
    firn.write("src/a.csv", "id\n1\n2\n");
    Run again = finish(firn.firn.flows().retry(failed.id())).run();
    assertThat(firn.rows("SELECT id FROM db.t")).containsExactly("1", "1");
    if (goesOn) {
      assertThat(again.status()).as(Json.write(again)).isEqualTo(RunStatus.SUCCEEDED);
      assertThat(firn.rows("SELECT id FROM db.u")).containsExactly("1");
    } else {
      assertThat(again.failure().cause()).contains("the source s has changed");
    }
  }

  @Test
  void aKeyThatDriftsInLateIsNotLost() {
    firn = new TestFirn(root, TestFirn.Route.DIRECT);
    firn.write(
        "src/a.json",
        "{\"id\":1}\n".repeat(2500) + "{\"id\":2,\"homeTown\":{\"zipCode\":\"007\"}}\n");
    define(
        "source(output(id as long), allowSchemaDrift: true) ~> s s filter(id == 2) ~> f f sink() ~>"
            + " out",
        "sources: {s: {from: src/}}, sinks: {out: {to: dst/b.json}}");
    output("{}");
    assertThat(root.resolve("dst/b.json"))
        .hasContent("{\"id\":2,\"homeTown\":{\"zipCode\":\"007\"}}");
  }

  @Test
  void driftedColumnsKeepOrGetTheirTypes() throws SQLException {
    firn = new TestFirn(root);
    firn.write("src/a.csv", "n,At\n1,2024-01-01T10:00:00+09:00\n");
    firn.parquet(
        "src/b.parquet", "SELECT 2::BIGINT AS n, TIMESTAMPTZ '2024-01-02 03:00:00Z' AS \"At\"");
    define(
        """
        source(allowSchemaDrift: true, inferDriftedColumnTypes: true, fileName: 'a.csv') ~> a
        source(allowSchemaDrift: true, fileName: 'b.parquet') ~> b
        a, b union(byName: true) ~> u
        u sink() ~> out
        """,
        "sources: {a: {from: src/}, b: {from: src/}}, sinks: {out: {into: db.t}}");
    output("{}");
    assertThat(firn.columnsOf("db.t")).isEqualTo("n bigint, at timestamp");
    assertThat(firn.rows("SELECT n, hour(\"at\") FROM db.t ORDER BY n"))
        .containsExactly("1|1", "2|3");
  }

  @Test
  void aKilledRunWritesEachSinkOnce() throws Exception {
    firn = new TestFirn(root);
    firn.write("src/a.csv", "id\n1\nx\n");
    define(
        "source(output(id as integer)) ~> s s sink() ~> t s sink() ~> parts s sink() ~> u",
        "sources: {s: {from: src/}}, sinks: {t: {into: db.t}, parts: {to: dst/parts/, format: csv},"
            + " u: {into: db.u}}");
    firn.close();
    assertThat(firn.fork(DataflowJobTest.class, List.of("FILES_DECIDED")).waitFor())
        .isEqualTo(HALTED);
    firn = new TestFirn(root);
    assertThat(finish(firn.firn.flows().show(1).run()).output().get("rows").asLong()).isEqualTo(6);
    assertThat(
            firn.rows(
                "SELECT (SELECT count(*) FROM db.t), (SELECT count(*) FROM db.u), count(*) FROM"
                    + " dataflow.flow_tagged"))
        .containsExactly("2|2|1");
    assertThat(firn.filesIn("dst/parts")).hasSize(1);
  }

  @ParameterizedTest
  @EnumSource(TestFirn.Route.class)
  void keyFoldersGiveDeclaredAndDriftingColumns(TestFirn.Route route) throws SQLException {
    firn = new TestFirn(root, route);
    firn.write("src/day=2027-01-01/shop=a/1.csv", "id\n1\n");
    firn.write("src/day=2027-01-02/shop=b/2.csv", "id\n2\n");
    firn.write("src/day=2027-01-03/shop=c/3.csv", "id,Shop\n3,own\n");
    firn.write("src/day=2027-01-04/shop=d/4.jsonl", "{\"id\": 4}\n");
    firn.parquet("src/day=2027-01-04/shop=d/5.parquet", "SELECT 5 AS id");
    String script =
        "source(output(id as integer, day as date), allowSchemaDrift: %s) ~> s\ns sink() ~> out";

    define(script.formatted(true), "sources: {s: {from: src/}}, sinks: {out: {into: db.t}}");
    output("{}");
    define(script.formatted(false), "sources: {s: {from: src/}}, sinks: {out: {into: db.u}}");
    output("{}");

    assertThat(firn.rows("SELECT * FROM db.t ORDER BY id"))
        .containsExactly(
            "1|2027-01-01|a",
            "2|2027-01-02|b",
            "3|2027-01-03|own",
            "4|2027-01-04|d",
            "5|2027-01-04|d");
    assertThat(firn.columnsOf("db.u")).isEqualTo("id int, day date");
  }

  @Test
  void aNarrowPreviewStillHasTheErrorsOfAllColumns() {
    firn = new TestFirn(root);
    firn.write("src/a.csv", "a,b,c\n1,x,2\n2,3,1\n");
    define(
        """
        source(output(a as integer, b as integer, c as integer)) ~> s
        s derive(d = c * 2) ~> d
        d sort(asc(d, true)) ~> sorted
        sorted sink() ~> out
        """,
        "sources: {s: {from: src/}}, sinks: {out: {into: db.t}}");

    FlowPreview preview =
        firn.firn.preview(new FlowPreview.Wish("flow", null, Map.of(), "sorted", 9, 1, null));

    assertThat(preview.rows().toString())
        .isEqualTo("[[2, null], [1, \"s: b is 'x', which is no integer\"]]");
    assertThat(preview.columnsLeftOut()).isEqualTo(3);
  }

  @Test
  void aKeyKeepsItsSpelling() {
    firn = new TestFirn(root);
    firn.write("src/Shop Name=a/1.csv", "id\n1\n");
    define(
        "source(allowSchemaDrift: true) ~> s\ns sink() ~> out",
        "sources: {s: {from: src/}}, sinks: {out: {to: dst/out.csv}}");

    output("{}");

    assertThat(root.resolve("dst/out.csv")).hasContent("id,Shop Name\n1,a\n");
  }

  @Test
  void aTimeMayHaveAZoneInOnlySomeFiles() throws SQLException {
    firn = new TestFirn(root);
    firn.write("src/.keep", "");
    firn.parquet("src/1.parquet", "SELECT TIMESTAMP '2024-01-01 01:00:00' AS t");
    firn.parquet("src/2.parquet", "SELECT TIMESTAMPTZ '2024-01-02 09:00:00+09' AS t");
    define(
        "source(allowSchemaDrift: true) ~> s\ns sink() ~> out",
        "sources: {s: {from: src/}}, sinks: {out: {into: db.t}}");

    output("{}");

    assertThat(firn.rows("SELECT day(t), hour(t) FROM db.t ORDER BY 1"))
        .containsExactly("1|1", "2|0");
  }

  @Test
  void validationGivesEachFlawItsFileAndLine() {
    firn = new TestFirn(root);
    assertThatThrownBy(
            () ->
                define(
                    "source(output(id as integer)) ~> s\ns derive(a = idd) ~> d\nd sink() ~> out",
                    "\nsources: {s: {from: 'src/@{nope()}'}},\nsinks: {outt: {into: db.t}}"))
        .isInstanceOfSatisfying(
            FirnException.class,
            e ->
                assertThat(e.problems())
                    .map(
                        problem ->
                            root.relativize(Path.of(problem.place().source()))
                                + ":"
                                + problem.place().line())
                    .containsExactly("firn.yaml:4", "firn.yaml:5", "flow.dfs:2", "flow.dfs:3"));
  }

  private static String between(String text, String first, String last) {
    int start = text.indexOf(first);
    return text.substring(start, text.indexOf(last, start) + last.length());
  }

  private void define(String script, String settings) {
    firn.write("flow.dfs", script);
    firn.apply(
        STORES
            + "jobs: {flow: {dataflow: {script: flow.dfs, "
            + settings.replace("\n", "\n  ")
            + "}}}");
  }

  private Flows.Detail run(String input) {
    return finish(firn.firn.flows().start(new Flows.Start("flow", new JsonText(input))));
  }

  private Flows.Detail finish(Run run) {
    Flows flows = firn.firn.flows();
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .atMost(Duration.ofMinutes(1))
        .until(() -> flows.await(run.id()).status().isOver());
    return flows.show(run.id());
  }

  private JsonNode output(String input) {
    Flows.Detail ended = run(input);
    assertThat(ended.run().status()).as(Json.write(ended.run())).isEqualTo(RunStatus.SUCCEEDED);
    return ended.output();
  }

  private String failure(String input) {
    Flows.Detail ended = run(input);
    assertThat(ended.run().status()).isEqualTo(RunStatus.FAILED);
    return ended.run().failure().cause();
  }
}
