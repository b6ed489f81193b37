package io.firn.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.firn.core.Progress;
import io.firn.core.TableName;
import io.firn.ingest.Receipt;
import io.firn.ingest.Replayed;
import io.firn.jobs.erase.Erasure;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OverwriteTest {
  private static final String OVERWRITE = "mode=overwrite";

  @AutoClose TestFirn firn;
  private String table;

  @BeforeEach
  void open(@TempDir Path root) {
    firn = new TestFirn(root);
    table = firn.table("columns: {id: int, part: string}");
    firn.load(table, firn.write("old.csv", "id,part\n1,a\n2,b\n"));
  }

  @Test
  void replacesTheTableOnceForAllFilesEvenThoseThatAreUnchanged() {
    List<Path> files =
        List.of(firn.write("a.csv", "id,part\n3,a\n"), firn.write("b.csv", "id,part\n4,a\n"));
    firn.load(table, files, OVERWRITE);
    assertThat(ids()).containsExactly("3", "4");
    assertThat(firn.load(table, files, OVERWRITE).snapshot()).isNull();

    firn.write("b.csv", "id,part\n5,a\n");
    firn.load(table, files, OVERWRITE);

    assertThat(ids()).containsExactly("3", "5");
    assertThat(firn.rows("SELECT outcome FROM firn.loads ORDER BY id"))
        .containsExactly("overwritten", "overwritten", "overwritten", "loaded", "loaded");
  }

  @Test
  void replacesOnlyThePartitionsThatItWrites() {
    table = firn.table("columns: {id: int, part: string}, partition-by: [part]");
    firn.loadText(table, "csv", "id,part\n1,a\n2,b\n3,\n");

    firn.loadText(table, "csv", "id,part\n4,b\n5,\n", OVERWRITE);
    assertThat(ids()).containsExactly("1", "4", "5");

    firn.loadText(table, "csv", "id,part\n6,c\n", OVERWRITE, "overwrite-scope=table");
    assertThat(ids()).containsExactly("6");
  }

  @Test
  void withFewerFilesTakesTheOthersRowsAway() {
    Path kept = firn.write("a.csv", "id,part\n3,a\n");
    firn.load(table, List.of(kept, firn.write("b.csv", "id,part\n4,a\n")), OVERWRITE);

    firn.load(table, kept, OVERWRITE);

    assertThat(ids()).containsExactly("3");
  }

  @Test
  void aReplayBringsNothingBackIntoAnOverwrittenPartition() {
    table = firn.table("columns: {id: int, part: string}, partition-by: [part]");
    String[] strict = {"on-bad-row=reject", "checks=ColumnValues \"id\" > 0"};
    firn.loadText(table, "csv", "id,part\n1,a\n2,b\n-1,a\n", strict);
    firn.loadText(table, "csv", "id,part\n3,b\n-2,b\n", strict);
    firn.loadText(table, "csv", "id,part\n4,a\n-3,a\n", strict);
    firn.loadText(table, "csv", "id,part\n5,a\n", OVERWRITE);

    Replayed replayed =
        firn.firn.replay(
            TableName.parse(table),
            JsonNodeFactory.instance.objectNode().put("checks", "IsComplete \"id\""),
            Progress.NONE);

    assertThat(ids()).containsExactly("-2", "2", "3", "5");
    assertThat(replayed.stillRejected()).isEqualTo(2);
    assertThat(replayed.overwritten()).isEqualTo(2);
  }

  @Test
  void needsAllOfItsFilesAndSomeRows() {
    Receipt half =
        firn.load(
            table,
            List.of(firn.write("a.csv", "id,part\n3,a\n"), firn.write("b.csv", "id,part\nx,a\n")),
            OVERWRITE);
    Path empty = firn.write("empty.csv", "id,part\n");

    assertThat(half.problems()).hasSize(2);
    assertThat(firn.refusal(table, empty, OVERWRITE).fix()).contains("allow-empty");
    assertThat(firn.refusal(table, "csv", "id,part\nx,a\n", OVERWRITE, "on-bad-row=reject").cause())
        .contains("only bad rows", "'x'");
    assertThat(ids()).containsExactly("1", "2");

    firn.load(table, empty, OVERWRITE, "allow-empty=true");
    assertThat(ids()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "Europe/Berlin, timestamptz, day, true",
    "Europe/London, timestamptz, month, true",
    "Asia/Kolkata, timestamptz, hour, true",
    "Europe/Berlin, timestamptz, hour, false",
    "Europe/Berlin, timestamp, day, false",
    "UTC, timestamptz, day, false",
    "Etc/UTC, timestamptz, day, false"
  })
  void oneLocalPeriodNeverReplacesAnother(
      String zone, String type, String period, boolean isRefused) {
    table =
        firn.table(
            "columns: {id: int, at: %s}, zone: %s, partition-by: ['%s(at)']"
                .formatted(type, zone, period));
    firn.loadText(table, "csv", "id,at\n1,2026-06-30 23:45\n");
    Path next = firn.write("next.csv", "id,at\n2,2026-07-01 00:15\n");

    if (isRefused) {
      assertThatThrownBy(() -> firn.load(table, next, OVERWRITE))
          .hasMessageContaining("begin and end in UTC");
      assertThat(ids()).containsExactly("1");
    } else {
      firn.load(table, next, OVERWRITE);
      assertThat(ids()).containsExactly("1", "2");
    }
    firn.loadText(table, "csv", "id,at\n3,\n", OVERWRITE, "overwrite-scope=table");
    assertThat(ids()).containsExactly("3");
  }

  @Test
  void canBeUndoneOnlyWhileItIsTheLastChange() {
    firn.loadText(table, "csv", "id,part\n3,a\n", OVERWRITE);
    assertThat(firn.firn.undo(firn.loadAt(2), Progress.NONE).restored()).isTrue();
    assertThat(ids()).containsExactly("1", "2");
    assertThat(firn.load(table, firn.root.resolve("old.csv")).rows()).isZero();

    firn.loadText(table, "csv", "id,part\n4,a\n", OVERWRITE);
    firn.loadText(table, "csv", "id,part\n5,a\n");
    assertThatThrownBy(() -> firn.firn.undo(firn.loadAt(3), Progress.NONE))
        .hasMessageContaining("has changed since");
  }

  @Test
  void isDoneAgainOnceTheRowsHaveChanged() {
    Path file = firn.write("new.csv", "id,part\n3,a\n");
    firn.load(table, file, OVERWRITE, "overwrite-scope=table");
    assertThat(firn.load(table, file, OVERWRITE, "overwrite-scope=table").rows()).isZero();
    firn.query("DELETE FROM " + table);

    firn.load(table, file, OVERWRITE, "overwrite-scope=table");

    assertThat(ids()).containsExactly("3");
  }

  @Test
  void isNotDoneAgainAfterAnErasure() {
    Path file = firn.write("new.csv", "id,part\n3,a\n4,a\n");
    firn.load(table, file, OVERWRITE, "overwrite-scope=table");
    firn.firn.erase(new Erasure.Order(TableName.parse(table), "id = 4", false), Progress.NONE);

    firn.load(table, file, OVERWRITE, "overwrite-scope=table");

    assertThat(ids()).containsExactly("3");
  }

  @Test
  void holdsACopyOfAFileThatItHasLoaded() {
    Path file = firn.write("new.csv", "id,part\n3,a\n");
    firn.load(table, file, OVERWRITE);

    Receipt receipt =
        firn.load(table, List.of(file, firn.write("copy.csv", "id,part\n3,a\n")), OVERWRITE);

    assertThat(receipt.loads())
        .extracting(load -> load.outcome().word())
        .containsExactly("failed", "held");
    assertThat(ids()).containsOnlyOnce("3");
  }

  private List<String> ids() {
    return firn.rows("SELECT id FROM " + table + " ORDER BY id");
  }
}
