package io.firn.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.primitives.Bytes;
import io.firn.core.ExactJson;
import io.firn.core.Progress;
import io.firn.core.TableName;
import io.firn.core.error.Code;
import io.firn.ingest.Replayed;
import io.firn.ingest.ledger.Step;
import io.firn.ingest.stream.Accepted;
import io.firn.ingest.stream.StreamStatus;
import io.firn.ingest.stream.Streamer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of records, from a put to a table. */
class StreamsTest {
  private static final String TABLE =
      "tables: {db.t: {columns: {id: int, at: timestamp, day: date, geo: 'struct<lat:double>',"
          + " note: string}}}\n";

  private static final String COUNTS =
      "SELECT source, rows_read, rows_loaded, rows_rejected FROM firn.loads WHERE table_name ="
          + " 'db.t' ORDER BY id";

  @AutoClose Rig rig;

  @BeforeEach
  void open(@TempDir Path root) {
    rig = new Rig(root);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 20_000})
  void aBadRecordIsKeptWithItsReasonAndTheRestLand(int good) throws IOException {
    stream("");
    put(
        IntStream.range(0, good)
            .mapToObj(id -> "{\"id\": " + id + ", \"note\": \"" + "x".repeat(60) + "\"}")
            .toArray(String[]::new));
    put(
        "eyJpZCI6MX0=",
        "[{\"id\":1}]",
        "{'id': 1}",
        "\"{\\\"id\\\":1}\"",
        "{\"id\": 1",
        " ",
        "{\"other\": 1}",
        "{\"id\": \"one\"}",
        "{\"id\":1} 2");
    streamer()
        .put(
            "s", List.of(TestFirn.gzip("{}".getBytes(UTF_8)), new byte[] {'{', (byte) 0xff}), null);

    assertCounts(good + 11, 0, good, 11, 0);
    assertThat(
            rig.firn.rows(
                "SELECT reason, original FROM db.t_rejects WHERE original NOT LIKE 'H4sI%'"))
        .containsExactlyInAnyOrder(
            "this is base64 of JSON, so it was encoded twice|eyJpZCI6MX0=",
            "the record is a JSON array|[{\"id\":1}]",
            "the record has single quotes, as Python prints a dict|{'id': 1}",
            "the record is a string that holds JSON, so it was serialised twice|\"{\\\"id\\\":1}\"",
            "this is not JSON: Unexpected end-of-input: expected close marker for Object|{\"id\":"
                + " 1",
            "the record is empty| ",
            "no key of the record is a column of db.t|{\"other\": 1}",
            "'one' is not a value of type int|{\"id\": \"one\"}",
            "the record is not a JSON object|{\"id\":1} 2",
            "the record is not UTF-8 text (its bytes are kept as base64)|e/8=");
    assertThat(rig.firn.rows("SELECT reason FROM db.t_rejects WHERE original LIKE 'H4sI%'"))
        .singleElement()
        .asString()
        .contains("gzipped");
    assertThat(alerts()).containsExactly("stream rejecting: s");
  }

  @Test
  void oldBatchesAreSummedUp() {
    stream("");
    List<String> records =
        List.of("{\"id\":1}", "{\"id\":2}{\"id\":3}", "{\"id\":4.5}", "{\"id\":5}");
    records.forEach(this::deliver);
    rig.serve();
    rig.pass(Duration.ofDays(29));
    deliver("{\"id\":6}");
    String ledger =
        "SELECT source, rows_read, rows_loaded FROM firn.loads WHERE table_name = 'db.t' ORDER BY"
            + " id";
    assertThat(rig.firn.rows(ledger)).hasSize(5);

    rig.pass(Duration.ofDays(2));
    assertThat(rig.firn.rows(ledger)).containsExactly("stream:s/earlier|5|4", "stream:s|1|1");
    rig.pass(Duration.ofDays(30));
    assertThat(rig.firn.rows(ledger)).containsExactly("stream:s/earlier|6|5");

    long sum = Long.parseLong(rig.firn.rows("SELECT min(id) FROM firn.loads").get(0));
    assertThatThrownBy(() -> rig.firn.firn.undo(sum, Progress.NONE))
        .hasMessageContaining("keep-history");
    assertThat(rig.firn.rows("SELECT sum(id) FROM db.t")).containsExactly("17");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theRejectsOfSummedBatchesAreReplayedIntoTheirOwnLoads(boolean duringTheReplay) {
    stream("checks: ['ColumnValues \"id\" > 4']");
    List.of("{\"id\":1}{\"id\":5}", "{\"id\":6}", "{\"id\":2}{\"id\":3}{\"id\":7}")
        .forEach(this::deliver);
    stream("checks: ['ColumnValues \"id\" > 1']");
    rig.serve();
    if (duringTheReplay) {
      ageAt(Step.STORED);
    } else {
      rig.pass(Duration.ofDays(31));
      assertThat(rig.firn.rows(COUNTS)).containsExactly("stream:s/earlier|6|3|3");
    }

    assertThat(replay())
        .extracting(Replayed::loaded, Replayed::stillRejected, Replayed::overwritten)
        .containsExactly(2L, 1L, 0L);

    assertThat(rig.firn.rows(COUNTS)).containsExactly("stream:s/earlier|6|5|1");
    assertThat(
            rig.firn.rows(
                "SELECT array_agg(id ORDER BY id) FROM db.t GROUP BY _load ORDER BY _load"))
        .containsExactly("[5]", "[6]", "[2, 3, 7]");
    assertThat(rig.firn.rows("SELECT source, original FROM db.t_rejects"))
        .containsExactly("stream:s|{\"id\":1}");
    stream("");
    assertThat(replay().loaded()).isEqualTo(1);
    assertThat(rig.firn.rows(COUNTS)).containsExactly("stream:s/earlier|6|6|0");
  }

  @Test
  void batchesWhoseRejectsWereReadAnotherWayHaveAnotherSum() {
    String check = "checks: ['ColumnValues \"id\" > 9']";
    stream(check + ", epoch-unit: s");
    deliver("{\"id\":1}");
    deliver("{\"id\":2}");
    stream(check + ", epoch-unit: ms");
    deliver("{\"id\":3}");
    deliver("{\"id\":10}");
    rig.serve();

    rig.pass(Duration.ofDays(31));

    assertThat(rig.firn.rows(COUNTS))
        .containsExactly("stream:s/earlier|2|0|2", "stream:s/earlier|2|1|1");
  }

  @Test
  void aRejectStaysWhileItsKeyHasTheFormerNameOfAColumn() {
    String project = "tables: {db.t: {columns: {id: int, %s}}\nstreams: {s: {into: db.t}}";
    rig.apply(project.formatted("amount: int}"));
    deliver("{\"id\":1,\"Amount\":3000000000}");
    rig.apply(project.formatted("total: bigint}, renamed-columns: {amount: total}"));

    assertThat(replay().stillRejected()).isEqualTo(1);
    assertThat(rig.firn.rows("SELECT reason FROM db.t_rejects"))
        .singleElement()
        .asString()
        .contains("'Amount'");

    rig.apply(project.formatted("total: {type: bigint, aliases: [amount]}}"));
    assertThat(replay().loaded()).isEqualTo(1);
    assertThat(rig.firn.rows("SELECT * FROM db.t")).containsExactly("1|3000000000");
  }

  @Test
  void aSumsRejectsAreNotReplayedByTheKeyOfABatchThatHadNone() {
    stream("mode: upsert, key: [id]");
    deliver("{\"id\":5}");
    stream("checks: ['ColumnValues \"id\" > 1']");
    deliver("{\"id\":1}");
    rig.serve();
    rig.pass(Duration.ofDays(31));
    stream("");

    assertThat(replay().loaded()).isEqualTo(1);
  }

  @Test
  void oneSummedBatchDoesNotSettleAnothersDates() {
    stream("");
    deliver("{\"id\":1,\"day\":\"13/02/2024\"}{\"id\":2.5}");
    deliver("{\"id\":3,\"day\":\"01/02/2024\"}");
    rig.serve();
    rig.pass(Duration.ofDays(31));

    assertThat(replay())
        .extracting(Replayed::loaded, Replayed::stillRejected)
        .containsExactly(0L, 2L);
    assertThat(rig.firn.rows(COUNTS)).containsExactly("stream:s/earlier|3|1|2");
  }

  @Test
  void summedRecordsThatReachedNoTableGoThroughTheStreamAgain() {
    stream("");
    List.of("{\"size\":1}", "{\"id\":1.5}", "{\"size\":2}").forEach(this::deliver);
    rig.serve();
    rig.pass(Duration.ofDays(31));
    deliver("{\"size\":3}");
    assertThat(rig.firn.rows("SELECT source FROM firn.loads ORDER BY id"))
        .containsExactly("stream:s/input/earlier", "stream:s/earlier", "stream:s/input");
    stream("new-columns: add");

    replay();

    assertThat(rig.firn.rows("SELECT size FROM db.t ORDER BY 1")).containsExactly("1", "2", "3");
    assertThat(rig.firn.rows("SELECT original FROM db.t_rejects")).containsExactly("{\"id\":1.5}");
    replay();
    assertThat(rig.firn.rows("SELECT count(*) FROM db.t")).containsExactly("3");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void anUndoIsRefusedIfItsBatchIsSummedUpBeforeItIsStored(int batch) {
    long load = threeBatchesThatAgeAt(Step.WRITTEN).get(batch);

    assertThatThrownBy(() -> rig.firn.firn.undo(load, Progress.NONE))
        .hasMessageContaining("keep-history");
    assertThat(rig.firn.rows("SELECT source, outcome, rows_loaded FROM firn.loads"))
        .containsExactly("stream:s/earlier|loaded|3");
    assertThat(rig.firn.rows("SELECT count(*) FROM db.t")).containsExactly("3");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aBatchIsNotSummedUpOnceItsUndoIsStored(int batch) {
    long load = threeBatchesThatAgeAt(Step.STORED).get(batch);

    assertThat(rig.firn.firn.undo(load, Progress.NONE).rows()).isEqualTo(1);
    assertThat(rig.firn.rows("SELECT source, outcome, rows_loaded FROM firn.loads"))
        .containsExactlyInAnyOrder("stream:s|undone|1", "stream:s/earlier|loaded|2");
    assertThat(rig.firn.rows("SELECT count(*) FROM db.t")).containsExactly("2");
  }

  private List<Long> threeBatchesThatAgeAt(Step step) {
    stream("");
    List.of("{\"id\":1}", "{\"id\":2}", "{\"id\":3}").forEach(this::deliver);
    rig.serve();
    ageAt(step);
    return rig.firn.rows("SELECT id FROM firn.loads ORDER BY id").stream()
        .map(Long::valueOf)
        .toList();
  }

  /** Lets 'keep-history' pass when the next commit reaches a step. */
  private void ageAt(Step step) {
    rig.points =
        point -> {
          if (point == step) {
            rig.points = later -> {};
            rig.pass(Duration.ofDays(31));
          }
        };
  }

  @Test
  void aReplayDoesNotTakeTheRejectsOfSummedBatchesForOverwritten() {
    function(record -> record.put("result", "Ok").put("data", base64("no JSON")));
    stream("function: f");
    deliver("{\"id\":1}");
    deliver("{\"id\":2}");
    rig.serve();
    rig.pass(Duration.ofDays(31));
    assertThat(rig.firn.rows("SELECT table_name, source, rows_loaded FROM firn.loads"))
        .containsExactly("db.t_rejects|stream:s/aside/earlier|2");

    assertThat(rig.firn.firn.replay(TableName.parse("db.t"), ExactJson.object(), Progress.NONE))
        .extracting(Replayed::stillRejected, Replayed::overwritten)
        .containsExactly(2L, 0L);
  }

  private void deliver(String record) {
    put(record);
    streamer().flush("s");
  }

  @Test
  void aRecordMaySpanLinesOrHoldSeveralObjects() {
    stream("");
    put("\ufeff{\r\n \"ID\": 1,\n \"note\": \"a\\nb\"\n}\n", "{\"id\":2}\n{\"id\":\r3}{\"id\":4}");

    assertCounts(2, 2, 4, 0, 0);
    assertThat(rig.firn.rows("SELECT id, note FROM db.t ORDER BY 1"))
        .containsExactly("1|a\nb", "2|NULL", "3|NULL", "4|NULL");
  }

  @Test
  void numbersAreFirehosesTimesAndAWrongUnitCanBeReplayed() {
    stream("");
    put(
        "{\"id\":1,\"at\":1735689600000001,\"day\":\"20089\"}",
        "{\"id\":2,\"at\":1735689600000}",
        "{\"id\":3,\"at\":1735689600000000000}",
        "{\"id\":6,\"at\":1735689600}",
        "{\"id\":7,\"day\":999999}",
        "{\"id\":4,\"at\":\"2025-01-01T00:00:00\"}");

    assertCounts(6, 0, 2, 4, 0);
    assertThat(rig.firn.rows("SELECT fix FROM db.t_rejects"))
        .allMatch(fix -> fix.contains("epoch-unit"));
    assertThat(
            rig.firn
                .firn
                .replay(
                    TableName.parse("db.t"),
                    ExactJson.object().put("epoch-unit", "ms"),
                    Progress.NONE)
                .loaded())
        .isEqualTo(1);
    stream("epoch-unit: s");
    put("{\"id\":5,\"at\":\"1735689600.25\"}");
    streamer().flush("s");
    assertThat(rig.firn.rows("SELECT id, \"at\", day FROM db.t ORDER BY 1"))
        .containsExactly(
            "1|2025-01-01 00:00:00.000001|2025-01-01",
            "2|2025-01-01 00:00:00.000|NULL",
            "4|2025-01-01 00:00:00.000|NULL",
            "5|2025-01-01 00:00:00.250|NULL");
  }

  @Test
  void unknownKeysAreKeptAndToldOnce() {
    stream("");
    for (int id = 0; id < 2; id++) {
      put("{\"id\":" + id + ",\"n\":1.50,\"geo\":{\"alt\":[1, \"é\"],\"lat\":2},\"s\":\"x\"}");
      streamer().flush("s");
    }

    assertCounts(2, 0, 2, 0, 0);
    assertThat(rig.firn.rows("SELECT geo FROM db.t")).containsExactly("{lat=2.0}", "{lat=2.0}");
    assertThat(rig.firn.rows("SELECT line, extras FROM db.t_extras ORDER BY 1"))
        .containsExactly(
            "1|{n=1.50, geo.alt=[1, \"é\"], s=\"x\"}", "2|{n=1.50, geo.alt=[1, \"é\"], s=\"x\"}");
    assertThat(alerts())
        .containsExactlyInAnyOrder(
            "new key: db.t 'n'", "new key: db.t 'geo.alt'", "new key: db.t 's'");
    assertThat(rig.flows().events(100))
        .filteredOn(event -> event.path("detail-type").asText().equals("Alert Raised"))
        .hasSize(3);
    stream("new-columns: ignore");
    assertThat(alerts()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"add, 1, true", "ignore, 1, false", "fail, 0, false"})
  void newColumnsChangesThat(String choice, int written, boolean grows) {
    stream("new-columns: " + choice);
    put("{\"id\":1,\"fresh\":2}");

    assertCounts(1, 0, written, 1 - written, 0);
    assertThat(rig.firn.columnsOf("db.t").contains("fresh")).isEqualTo(grows);
    assertThat(rig.status().tables()).noneMatch(table -> table.name().table().endsWith("extras"));
  }

  @Test
  void aMissingTableIsMadeFromAllKeysOfTheFirstBatch() {
    assertThat(rig.apply(TABLE + "streams: {s: {into: db.tt}}").plan().warnings())
        .singleElement()
        .asString()
        .contains("did you mean 'db.t'");
    put("junk");
    streamer().flush("s");
    assertThat(
            rig.firn
                .firn
                .replay(TableName.parse("db.tt"), ExactJson.object(), Progress.NONE)
                .stillRejected())
        .isEqualTo(1);
    put(
        IntStream.range(0, 3_000)
            .mapToObj(id -> id == 2_999 ? "{\"late\":true}" : "{\"id\":" + id + "}")
            .toArray(String[]::new));

    assertCounts(3_002, 0, 3_000, 2, 0);
    assertThat(rig.firn.rows("SELECT count(id), count(late) FROM db.tt")).containsExactly("2999|1");
  }

  @Test
  void aRecordThatACheckCannotBeRunOnHoldsUpNoOther() {
    stream("checks: ['ColumnValues \"id\" > 3 where \"10 / (id - 3) < -5\"']");
    put(IntStream.range(0, 6).mapToObj(id -> "{\"id\":" + id + "}").toArray(String[]::new));

    assertCounts(6, 0, 4, 2, 0);
    assertThat(rig.firn.rows("SELECT original FROM db.t_rejects ORDER BY 1"))
        .containsExactly("{\"id\":2}", "{\"id\":3}");
    stream("");
    assertThat(replay().stillRejected()).isZero();
    assertThat(rig.firn.rows("SELECT count(DISTINCT id), count(*) FROM db.t"))
        .containsExactly("6|6");
  }

  @Test
  void aKeyMakesARepeatHarmless() {
    stream("");
    List<byte[]> records = List.of("{\"id\":1}".getBytes(UTF_8));
    assertThat(streamer().put("s", records, "k").repeated()).isFalse();
    assertThat(streamer().put("s", records, "k").repeated()).isTrue();
    streamer().pause("s", true);
    rig.reopen();
    assertThat(streamer().put("s", records, "k").repeated()).isTrue();
    streamer().flush("s");
    assertThat(streamer().put("s", records, "k")).isEqualTo(new Accepted(1, 1, true));
    assertThat(streamer().put("s", List.of("{\"id\":2}".getBytes(UTF_8)), "k").repeated())
        .isFalse();

    assertCounts(2, 0, 2, 0, 0);
  }

  @Test
  void aKeyIsForgottenAfterItsTime() {
    rig.firn.write(".firn/settings.yaml", "keep-put-keys: 1h");
    rig.reopen();
    stream("");
    List<byte[]> records = List.of("{\"id\":1}".getBytes(UTF_8));
    streamer().put("s", records, "k");
    streamer().flush("s");

    for (boolean isKept : List.of(true, false)) {
      rig.now.updateAndGet(time -> time.plus(Duration.ofMinutes(40)));
      deliver("{\"id\":2}");
      assertThat(streamer().put("s", records, "k").repeated()).isEqualTo(isKept);
    }
  }

  @Test
  void aBatchGoesWhenItIsOldOrLargeUnlessPaused() {
    stream("flush-every: 1h, flush-size: 1KB, max-log: 4KB");
    rig.serve();
    put("{\"id\":1,\"note\":\"" + "x".repeat(1_024) + "\"}");
    rig.soon(
        () ->
            assertThat(streamer().status("s"))
                .extracting(StreamStatus::written, StreamStatus::logBytes)
                .containsExactly(1L, 0L));
    put("{\"id\":2}");
    rig.pass(Duration.ofHours(1));
    rig.soon(
        () ->
            assertThat(streamer().status("s"))
                .extracting(StreamStatus::written, StreamStatus::logBytes)
                .containsExactly(2L, 0L));

    streamer().pause("s", true);
    put("{\"id\":3,\"note\":\"" + "x".repeat(4_096) + "\"}");
    assertThatThrownBy(() -> put("{\"id\":4}")).hasMessageContainingAll("THROTTLED", "max-log");
    rig.pass(Duration.ofHours(1));
    assertThat(streamer().status("s").lag()).isEqualTo(1);
    streamer().pause("s", false);
    rig.soon(
        () ->
            assertThat(rig.firn.rows("SELECT id FROM db.t ORDER BY 1"))
                .containsExactly("1", "2", "3"));
  }

  @Test
  void theEndOfABurstGoesOnceTheStreamIsQuiet() {
    stream("flush-every: 1h, flush-size: 1KB");
    rig.serve();
    put("{\"id\":1,\"note\":\"" + "x".repeat(1_024) + "\"}");
    put("{\"id\":2}");
    rig.soon(() -> assertThat(streamer().status("s").written()).isEqualTo(1));

    rig.pass(Duration.ofMinutes(7));
    rig.soon(() -> assertThat(streamer().status("s").written()).isEqualTo(2));
    put("{\"id\":3}");
    rig.pass(Duration.ofMinutes(7));

    assertThat(streamer().status("s").lag()).isEqualTo(1);
  }

  @Test
  void aStreamThatFallsBehindRaisesOneAlertUntilItCatchesUp() {
    stream("flush-size: 1KB");
    for (Duration wait : List.of(Duration.ofMinutes(1), Duration.ofMinutes(2))) {
      IntStream.range(0, 3).forEach(id -> put("{\"note\":\"" + "x".repeat(1_024) + "\"}"));
      rig.now.updateAndGet(time -> time.plus(wait));
      streamer().flush("s");
    }

    assertThat(rig.flows().events(100))
        .filteredOn(event -> event.at("/detail/kind").asText().equals("stream-lagging"))
        .extracting(event -> event.path("detail-type").asText())
        .containsExactly("Alert Cleared", "Alert Raised");
    assertThat(alerts()).isEmpty();
  }

  @Test
  void deletingAStreamDrainsItOrDoesNotHappen() {
    stream("function: f");
    streamer().pause("s", true);
    put("{\"id\":1}");
    rig.http.answers = request -> new Stub.Response(503, "");
    assertThatThrownBy(() -> rig.apply(TABLE)).hasMessageContaining("could not be drained");
    put("{\"id\":2}");
    function(record -> record.put("result", "Ok"));

    rig.apply(TABLE);

    assertThat(rig.firn.rows("SELECT id FROM db.t ORDER BY 1")).containsExactly("1", "2");
    assertThat(rig.firn.root.resolve(".firn/streams")).isEmptyDirectory();
    assertThatThrownBy(() -> put("{}")).hasMessageContaining("no such stream");
    stream("");
    assertCounts(0, 0, 0, 0, 0);
  }

  @Test
  void eachWrongReplyOfAFunctionIsExplained() {
    stream("function: f");
    function(
        record ->
            switch (new String(Base64.getDecoder().decode(record.get("data").asText()), UTF_8)) {
              case "drop" -> record.put("result", "Dropped");
              case "fail" -> record.put("result", "ProcessingFailed");
              case "lower" -> record.put("result", "ok");
              case "lost" -> record.put("recordId", "other");
              case "plain" -> record.put("result", "Ok").put("data", "{\"id\":1}");
              case "twice" -> record.put("result", "Ok").put("data", base64(base64("{\"id\":1}")));
              case "throw" -> null;
              default -> record.put("result", "Ok").put("data", base64("{\"id\":1}\n{\"id\":2}\n"));
            });
    put("good", "drop", "fail", "lower", "lost", "plain", "twice", "throw");

    assertCounts(8, 1, 2, 6, 1);
    assertThat(rig.firn.rows("SELECT line, reason FROM db.t_rejects ORDER BY 1"))
        .containsExactly(
            "3|the function f marked the record ProcessingFailed",
            "4|the function f gave the result 'ok'",
            "5|the function f left this record's recordId out of its reply",
            "6|the function f gave 'data' that is not base64: '{\"id\":1}'",
            "7|in the reply of the function f, this is base64 of JSON, so it was encoded twice",
            "8|the function f failed with KeyError: 'id'");
    function(record -> record.put("result", "Ok").put("data", base64("{\"id\":3}")));
    assertThat(replay())
        .extracting(Replayed::resent, Replayed::stillRejected)
        .containsExactly(5L, 1L);
    assertThat(rig.firn.rows("SELECT count(*) FROM db.t")).containsExactly("7");
  }

  @Test
  void recordsWaitWhileTheirFunctionIsAway() {
    stream("function: f");
    rig.http.answers = request -> new Stub.Response(503, "");
    rig.serve();
    put("{\"id\":1}");
    rig.until(() -> assertThat(alerts()).containsExactly("stream stalled: s"));
    assertThat(streamer().status("s").trouble().cause()).contains("503");

    function(record -> record.put("result", "Ok"));

    rig.until(() -> assertThat(alerts()).isEmpty());
    assertCounts(1, 0, 1, 0, 0);
    rig.expectTrouble(Code.SERVER_UNAVAILABLE);
  }

  @Test
  void recordsAreRoutedByTheirFunctionAndThenByTheRoute() {
    rig.apply(
        """
        functions: {f: {url: $HTTP/f}}
        tables: {db.a: {columns: {id: int, kind: string}}, db.b: {columns: {id: int, kind: string}}}
        streams: {s: {into: [db.a, db.b], function: f, route: '{destinationTableName: (.kind // "a"), operation: .op}'}}
        """);
    function(
        record -> {
          record
              .putObject("metadata")
              .putObject("otfMetadata")
              .put("destinationDatabaseName", "")
              .put(
                  "destinationTableName",
                  record.get("recordId").asText().startsWith("3-") ? "b" : "");
          return record.put("result", "Ok");
        });
    put(
        "{\"id\":1}",
        "{\"id\":2,\"kind\":\"b\"}",
        "{\"id\":3,\"kind\":\"a\"}",
        "{\"id\":4,\"kind\":\"bb\"}",
        "{\"id\":5,\"op\":\"delete\"}");

    assertCounts(5, 0, 3, 2, 0);
    assertThat(rig.firn.rows("SELECT id FROM db.a")).containsExactly("1");
    assertThat(rig.firn.rows("SELECT id FROM db.b ORDER BY 1")).containsExactly("2", "3");
    assertThat(rig.firn.rows("SELECT code, fix FROM db.a_rejects ORDER BY line"))
        .containsExactly(
            "NOT_ROUTED|did you mean 'db.b'?",
            "NOT_ROUTED|give the table a 'key', or name one here with 'key' (--key)");
  }

  @ParameterizedTest
  @CsvSource({
    "timestamp, timestamp",
    "timestamp, timestamptz",
    "timestamptz, timestamp",
    "timestamptz, timestamptz"
  })
  void aQueryThatPassesATimeOnDoesNotChangeIt(String read, String stored) {
    rig.apply(
        """
        tables: {db.t: {columns: {at: %s}, zone: Europe/Berlin}}
        streams: {s: {into: db.t, epoch-unit: s, columns: {at: %s}, select: SELECT * FROM records}}
        """
            .formatted(stored, read));
    put(
        "{\"at\":\"2026-07-01T10:00:00Z\"}",
        "{\"at\":1782900000}",
        "{\"at\":\"2026-07-01 12:00:00\"}");

    assertCounts(3, 0, 3, 0, 0);
    assertThat(rig.firn.rows("SELECT DISTINCT * FROM db.t"))
        .containsExactly(
            stored.equals("timestamp") ? "2026-07-01 12:00:00.000" : "2026-07-01 10:00:00.000 UTC");
  }

  @Test
  void aQueryOnTimesWaitsWhileItsTablesDifferInZone() {
    String project =
        """
        tables: {db.t: {columns: {at: timestamp}, zone: Europe/Berlin}, db.u: {columns: {at: timestamp}, zone: %s}}
        streams: {s: {into: [db.t, db.u], route: '"t"', columns: {at: timestamp}, select: SELECT * FROM records}}
        """;
    rig.apply(project.formatted("UTC"));
    put("{\"at\":\"2026-07-01T10:00:00Z\"}");
    assertThatThrownBy(() -> streamer().flush("s")).hasMessageContaining("different zones");

    rig.apply(project.formatted("Europe/Berlin"));
    assertCounts(1, 0, 1, 0, 0);
    assertThat(rig.firn.rows("SELECT * FROM db.t")).containsExactly("2026-07-01 12:00:00.000");
  }

  @Test
  void aQueryShapesEachBatchAndLosesNoDigit() {
    rig.apply(
        """
        tables: {db.t: {columns: {n: int, z: timestamptz, d: 'decimal(20,3)', b: binary, f: double}}}
        streams:
          s:
            into: db.t
            columns: {id: int, z: timestamptz, d: 'decimal(20,3)', b: binary, f: double}
            select: SELECT 12 / id AS n, z, d, b, f FROM records WHERE id <> 2
        """);
    put(
        "{\"id\":1,\"z\":1735689600000001,\"d\":12345678901234567.120,\"b\":\"AP8=\",\"f\":0.1e-7,\"unread\":1}",
        "{\"id\":2}",
        "{\"id\":0}",
        "{\"id\":\"x\"}",
        "{\"id\":3,\"d\":1.234}");

    assertCounts(5, 0, 2, 2, 1);
    assertThat(rig.firn.rows("SELECT n, z, d, b, f FROM db.t ORDER BY 1"))
        .containsExactly(
            "4|NULL|1.234|NULL|NULL",
            "12|2025-01-01 00:00:00.000001 UTC|12345678901234567.120|00 ff|1.0E-8");
    assertThat(rig.firn.rows("SELECT line, code, original FROM db.t_rejects ORDER BY 1"))
        .containsExactly("3|QUERY_FAILED|{\"id\":0}", "4|BAD_VALUE|{\"id\":\"x\"}");
    assertThat(rig.firn.rows("SELECT extras FROM db.t_extras")).containsExactly("{unread=1}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "into: db.device-logs | did you mean 'db.device_logs'",
        "into: [db.t, db.u] | which of the tables",
        "into: db.t, function: g | no function 'g'",
        "into: db.t, route: .a + | not jq",
        "into: db.t, select: SELECT 1 | go together",
        "into: db.t, columns: {a: int}, select: SELECT b FROM records | 'b'",
        "into: db.t, columns: {a: int}, select: SELECT a + 1 FROM records | a name of its own",
        "into: db.t, checks: [RowCount > 1] | about each row",
        "into: db.t, flush-size: 5 | not a size"
      })
  void aWrongStreamFailsValidation(String settings, String message) {
    assertThatThrownBy(() -> rig.firn.project(TABLE + "streams: {s: {" + settings + "}}"))
        .hasMessageContainingAll("firn.yaml:3", message);
  }

  @Test
  void backfilledFollowedAndLiveLogsMeetInOneTable() throws IOException {
    String envelope = Files.readString(Path.of("../examples/logs/samples/envelope.json")).strip();
    byte[] packed = TestFirn.gzip(envelope.getBytes(UTF_8));
    rig.firn.write("lake/2025/01/old.gz", Bytes.concat(packed, packed));
    rig.apply(Files.readString(Path.of("../examples/logs/firn.yaml")).replace("project: logs", ""));
    rig.serve();

    rig.flows().backfill("lake-files", new Flows.Period(null, null));
    rig.drop("lake/new.json", envelope + "\n");
    rig.ended("app-logs", 2);
    streamer()
        .put(
            "app-logs",
            List.of(
                packed,
                TestFirn.gzip(envelope.replace("DATA_", "CONTROL_").getBytes(UTF_8)),
                Arrays.copyOf(packed, 40)),
            null);

    assertThat(streamer().flush("app-logs"))
        .extracting(StreamStatus::written, StreamStatus::dropped, StreamStatus::rejected)
        .containsExactly(12L, 1L, 1L);
    assertThat(
            rig.firn.rows(
                "SELECT log_time, log_group, status, message, count(*) FROM logs.requests GROUP BY"
                    + " 1, 2, 3, 4 ORDER BY 1"))
        .containsExactly(
            "2025-01-01 00:00:00.000 UTC|/app/web|200|NULL|4",
            "2025-01-01 00:00:01.250 UTC|/app/web|502|NULL|4",
            "2025-01-01 00:00:02.000 UTC|/app/web|NULL|worker 4 restarted|4");
    assertThat(rig.firn.rows("SELECT extras FROM logs.requests_extras"))
        .hasSize(4)
        .containsOnly("{trace_id=\"7f3a\"}");
  }

  @Test
  void aFileThatIsFedAgainOrGrowsGivesOnlyItsNewLines() throws IOException {
    stream("");
    String many =
        IntStream.range(0, 6_000)
            .mapToObj(id -> "{\"id\":" + id + ",\"note\":\"" + "é".repeat(500) + "\"}\r\n")
            .collect(joining());
    assertThat(streamer().feed("s", rig.firn.write("a.log", "\ufeff" + many + "{\"id\":-1}")))
        .isEqualTo(6_001);
    assertThat(streamer().feed("s", rig.firn.root.resolve("a.log"))).isZero();
    streamer().flush("s");
    assertThat(streamer().feed("s", rig.firn.write("a.log", many + "{\"id\":-1}\n\n{\"id\":-2}\n")))
        .isEqualTo(1);

    assertThatThrownBy(() -> streamer().feed("s", rig.firn.write("a.log", "{\"id\":-3}\n" + many)))
        .hasMessageContaining("FILE_CHANGED");
    assertThat(streamer().feed("s", rig.firn.write("b.log", "{\"id\":-4}\n{\"id\":"))).isEqualTo(2);
    assertThat(streamer().feed("s", rig.firn.write("b.log", "{\"id\":-4}\n{\"id\":-5}\n")))
        .isEqualTo(1);
    assertCounts(6_005, 0, 6_004, 1, 0);
    assertThat(rig.firn.rows("SELECT count(DISTINCT id) FROM db.t")).containsExactly("6004");
  }

  @Test
  void aStreamThatARuleTurnsToGoesOnFromTheOthersFeed() throws IOException {
    String project =
        """
        stores: {logs: {url: logs}}
        streams: {old: {into: db.t}, next: {into: db.t}}
        rules: {r: {files: logs/**, start: %s}}
        """;
    rig.apply(TABLE + project.formatted("old"));
    streamer().feed("old", rig.firn.write("a.log", "{\"id\":1}\n"));
    streamer().flush("old");

    rig.apply(TABLE + project.formatted("next"));

    assertThat(streamer().feed("next", rig.firn.write("a.log", "{\"id\":1}\n{\"id\":2}\n")))
        .isEqualTo(1);
  }

  @Test
  void aFedFileIsStillKnownOnceItsStoreHasMoved() throws IOException {
    String project =
        """
        stores: {logs: {url: %s}}
        streams: {s: {into: db.t}}
        rules: {r: {files: logs/**, start: s}}
        """;
    Path file = rig.firn.write("old/a.log", "{\"id\":1}\n");
    rig.apply(TABLE + project.formatted("old"));
    streamer().feed("s", file);
    streamer().flush("s");
    Files.move(rig.firn.root.resolve("old"), rig.firn.root.resolve("new"));

    rig.apply(TABLE + project.formatted("new"));

    assertThat(streamer().feed("s", rig.firn.write("new/a.log", "{\"id\":1}\n{\"id\":2}\n")))
        .isEqualTo(1);
  }

  @Test
  void onlyANewStreamGoesOnFromWhatARemovedOneWasFed() throws IOException {
    String streams =
        TABLE
            + "streams: {other: {into: db.t}, %s: {into: [db.unused, db.t], route: '{table:"
            + " \"t\"}'}}";
    rig.apply(streams.formatted("old"));
    streamer().feed("old", rig.firn.write("a.log", "{\"id\":1}\n"));

    rig.apply(streams.formatted("next"));

    Path grown = rig.firn.write("a.log", "{\"id\":1}\n{\"id\":2}\n");
    assertThat(streamer().feed("next", grown)).isEqualTo(1);
    assertThat(streamer().feed("other", grown)).isEqualTo(2);
  }

  @Test
  void aReplayPutsWhatNeverReachedATableThroughTheMendedStream() throws IOException {
    stream("new-columns: fail");
    streamer()
        .put(
            "s",
            List.of(
                TestFirn.gzip("{\"id\":1}".getBytes(UTF_8)),
                "{\"id\":2}{\"id\":3,\"x\":0}".getBytes(UTF_8),
                "junk".getBytes(UTF_8),
                new byte[0]),
            null);
    assertCounts(4, 1, 1, 4, 0);
    stream("unpack: gzip");

    assertThat(replay())
        .extracting(Replayed::resent, Replayed::stillRejected, Replayed::overwritten)
        .containsExactly(4L, 2L, 0L);

    assertThat(replay().resent()).isEqualTo(2);
    assertThat(rig.firn.rows("SELECT id FROM db.t ORDER BY 1")).containsExactly("1", "2", "3");
    assertThat(rig.firn.rows("SELECT extras FROM db.t_extras")).containsExactly("{x=0}");
    assertThat(rig.firn.rows("SELECT original FROM db.t_rejects ORDER BY 1"))
        .containsExactly("", "junk");
  }

  @Test
  void aReplayFindsARenamedStream() throws IOException {
    stream("");
    streamer().put("s", List.of(TestFirn.gzip("{\"id\":1}".getBytes(UTF_8))), null);
    rig.apply(TABLE + "streams: {next: {into: db.t, unpack: gzip}}");

    assertThat(replay().resent()).isEqualTo(1);
    assertThat(rig.firn.rows("SELECT id FROM db.t")).containsExactly("1");
  }

  private Replayed replay() {
    return rig.firn.firn.replay(TableName.parse("db.t"), ExactJson.object(), Progress.NONE);
  }

  @Test
  void hugeAndOddRecordsHoldUpNoOther() throws IOException {
    stream("new-columns: add");
    put(
        "\0".repeat(3_000_000),
        IntStream.range(0, 2_001)
            .mapToObj(key -> "\"k" + key + "\":1")
            .collect(joining(",", "{", "}")),
        "{\"id\":1}");
    assertCounts(3, 0, 1, 2, 0);
    assertThat(rig.firn.rows("SELECT reason FROM db.t_rejects WHERE original IS NULL"))
        .singleElement()
        .asString()
        .contains("large-rejects");
    stream("unpack: cloudwatch-logs");
    put("{\"a\":1e9999999999}");
    assertCounts(4, 0, 1, 3, 0);
    stream("unpack: gzip, route: 'if (.note | test(.)) then \"t\" else \"u\" end'");
    streamer()
        .put(
            "s",
            List.of(
                TestFirn.gzip("{\"note\":\"(\"}".getBytes(UTF_8)),
                TestFirn.gzip("{\"note\":\"a\"}".getBytes(UTF_8))),
            null);
    assertCounts(6, 0, 2, 4, 0);
  }

  @Test
  void aRecordThatCrashesItsFunctionIsFoundAndAnOutageRejectsNone() {
    stream("function: f");
    function(record -> record.put("result", "Ok"));
    Function<Stub.Request, Stub.Response> sound = rig.http.answers;
    put("{\"id\":1}", "crash", "{\"id\":2}");
    rig.http.answers = request -> new Stub.Response(502, "");
    assertThatThrownBy(() -> streamer().flush("s")).hasMessageContaining("even for no records");
    rig.http.answers =
        request ->
            request.body().contains(base64("crash"))
                ? new Stub.Response(502, "")
                : sound.apply(request);
    assertCounts(3, 0, 2, 1, 0);
  }

  @Test
  void aCallThatIsTooLargeForItsFunctionIsHalved() {
    stream("function: f");
    function(record -> record.put("result", "Ok"));
    Function<Stub.Request, Stub.Response> sound = rig.http.answers;
    rig.http.answers =
        request ->
            request.body().length() > 2_000 ? new Stub.Response(413, "") : sound.apply(request);
    String padded = "{\"id\":1" + " ".repeat(1_000) + "}";
    put(padded, padded, padded + " ".repeat(1_000));
    assertCounts(3, 0, 2, 1, 0);
  }

  @Test
  void aFileOfEnvelopesNeedsNoLineEnds() throws IOException {
    stream("unpack: cloudwatch-logs");
    String envelope =
        "{\"messageType\":\"DATA_MESSAGE\",\"logEvents\":[{\"timestamp\":1,\"message\":\"{\\\"note\\\":\\\""
            + "x".repeat(100_000)
            + "\\\"}\"}]}";
    streamer().feed("s", rig.firn.write("a.log", envelope.repeat(100)));
    assertCounts(100, 0, 100, 0, 0);
  }

  @Test
  void aTableThatAStreamLeavesStaysDropped() {
    stream("");
    put("{\"id\":1}");
    rig.firn.apply("tables: {db.u: {columns: {id: int}}}\nstreams: {s: {into: db.u}}", "db.t");
    put("{\"id\":2}");
    assertCounts(2, 0, 2, 0, 0);
    assertThat(rig.status().tables())
        .extracting(table -> table.name() + " " + table.rows())
        .containsExactly("db.u 1");
  }

  private void stream(String settings) {
    rig.apply(
        TABLE + "functions: {f: {url: $HTTP/f}}\nstreams: {s: {into: db.t, " + settings + "}}");
  }

  /** A null from the function makes the whole call fail. */
  private void function(UnaryOperator<ObjectNode> transform) {
    rig.http.answers =
        request -> {
          List<ObjectNode> records =
              ExactJson.parse(request.body())
                  .get("records")
                  .valueStream()
                  .map(record -> transform.apply((ObjectNode) record))
                  .toList();
          return new Stub.Response(
              200,
              records.contains(null)
                  ? "{\"errorType\":\"KeyError\",\"errorMessage\":\"'id'\"}"
                  : ExactJson.object()
                      .set("records", ExactJson.array().addAll(records))
                      .toString());
        };
  }

  private static String base64(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }

  private Streamer streamer() {
    return rig.firn.firn.streamer();
  }

  private void put(String... records) {
    streamer().put("s", Stream.of(records).map(record -> record.getBytes(UTF_8)).toList(), null);
  }

  private List<String> alerts() {
    return rig.status().alerts().stream().map(alert -> alert.about().toString()).toList();
  }

  private void assertCounts(long accepted, long added, long written, long rejected, long dropped) {
    StreamStatus status = streamer().flush("s");
    assertThat(status)
        .isEqualTo(
            new StreamStatus(
                "s",
                status.into(),
                status.paused(),
                accepted,
                added,
                written,
                rejected,
                dropped,
                0,
                0,
                null));
  }
}
