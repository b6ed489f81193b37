package io.firn.jobs;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.collect.Iterables;
import io.firn.core.Progress;
import io.firn.core.error.Code;
import io.firn.ingest.Receipt;
import io.firn.ingest.ledger.Load;
import io.firn.ingest.ledger.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each file loads once, and a load can be taken out again. */
class LedgerTest {
  @AutoClose TestFirn firn;
  private String table;

  @BeforeEach
  void open(@TempDir Path root) {
    firn = new TestFirn(root);
    table = firn.table("columns: {id: int}, partition-by: ['bucket(2, id)']");
  }

  @Test
  void theSameFileIsSkippedEvenAfterARestartOrByAnotherName() throws IOException {
    Path file = firn.write("a.csv", "id\n1\n");
    firn.load(table, List.of(file, file));
    firn.close();
    firn = new TestFirn(firn.root);

    Receipt again =
        firn.load(
            table, Files.createSymbolicLink(firn.root.resolve("link.csv"), file), "force=true");

    assertThat(again.loads())
        .extracting(Load::id, Load::outcome)
        .containsExactly(tuple(1L, Outcome.SKIPPED));
    assertThat(ids()).containsExactly("1");
  }

  @Test
  void theFilesOfAMovedStoreAreStillKnown() throws IOException {
    String project = "stores: {s: {url: %s}}";
    firn.apply(project.formatted("old"));
    firn.load("db.moved", firn.write("old/a.csv", "id\n1\n"));
    Files.move(firn.root.resolve("old"), firn.root.resolve("new"));
    firn.apply(project.formatted("new"));

    firn.load("db.moved", firn.write("new/a.csv", "id\n1\n2\n"));

    assertThat(firn.rows("SELECT id FROM db.moved ORDER BY 1")).containsExactly("1", "2");
  }

  @Test
  void aGrownFileReplacesItsLoadInOneCommit() {
    firn.load(
        table, List.of(firn.write("a.csv", "id\n1\n2"), firn.write("b.csv", "id\n3\n4\n5\n")));

    Receipt grown = firn.load(table, firn.write("a.csv", "id\n1\n20\n6\n"));

    assertThat(ids()).containsExactly("1", "3", "4", "5", "6", "20");
    assertThat(
            firn.rows(
                "SELECT id, outcome, rows_loaded, replaces, snapshot_id = "
                    + grown.snapshot()
                    + " FROM firn.loads ORDER BY id"))
        .containsExactly("1|replaced|2|NULL|false", "2|loaded|3|NULL|false", "3|loaded|3|1|true");
  }

  @Test
  void aNamedFileThatGrowsBadKeepsItsEarlierLoad() {
    firn.load(table, firn.write("a.csv", "id\n1\n"));

    firn.refusal(table, firn.write("a.csv", "id\n1\nx\n"));

    assertThat(ids()).containsExactly("1");
  }

  @Test
  void aChangedFileIsHeldUntilItsMeaningIsGiven() {
    firn.load(table, firn.write("a.csv", "id\n1\n"));
    Path changed = firn.write("a.csv", "id\n2\n3\n");

    assertThat(firn.refusal(table, changed).code()).isEqualTo(Code.FILE_CHANGED);
    assertThat(firn.firn.status().unresolved())
        .extracting(Load::outcome)
        .containsExactly(Outcome.HELD);

    firn.load(table, changed, "on-changed-file=replace");
    assertThat(ids()).containsExactly("2", "3");
    assertThat(firn.firn.status().unresolved()).isEmpty();

    firn.load(table, firn.write("a.csv", "id\n4\n"), "on-changed-file=append");
    firn.load(table, firn.write("a.csv", "id\n5\n"), "force=true");
    assertThat(ids()).containsExactly("2", "3", "4", "5");
  }

  @Test
  void aCopyIsHeldUnlessItHasNoRows() {
    Receipt receipt =
        firn.load(
            table,
            List.of(
                firn.write("a.csv", "id\n1\n"),
                firn.write("a (1).csv", "id\n1\n"),
                firn.write("c.csv", "id\n"),
                firn.write("d.csv", "id\n")));

    assertThat(receipt.problems())
        .singleElement()
        .satisfies(
            problem ->
                assertThat(problem.render()).contains("a (1).csv", "SAME_CONTENT", "load 1"));
    assertThat(ids()).containsExactly("1");

    firn.load(table, firn.write("e.csv", "id\n1\n"), "on-same-content=load");
    assertThat(ids()).containsExactly("1", "1");
  }

  @Test
  void anUndoneFileCanLoadAgain() {
    Path file = firn.write("a.csv", "id\n1\n2\n");
    firn.load(table, file);
    firn.load(table, firn.write("b.csv", "id\n3\n"));

    assertThat(firn.firn.undo(1, Progress.NONE).rows()).isEqualTo(2);
    assertThat(ids()).containsExactly("3");
    assertThatThrownBy(() -> firn.firn.undo(1, Progress.NONE)).hasMessageContaining("'undone'");
    assertThatThrownBy(() -> firn.firn.undo(99, Progress.NONE))
        .hasMessageContaining("no such load");

    firn.load(table, file);
    assertThat(ids()).containsExactly("1", "2", "3");
  }

  @Test
  void aTableWithoutTraceRefusesUndoAndReplaceByName() {
    table = firn.table("columns: {id: int}, trace: false");
    firn.load(table, firn.write("a.csv", "id\n1\n"));

    assertThatThrownBy(() -> firn.firn.undo(1, Progress.NONE)).hasMessageContaining("trace: false");
    assertThat(firn.refusal(table, firn.write("a.csv", "id\n1\n2\n")).cause())
        .contains("trace: false");
    assertThat(ids()).containsExactly("1");
  }

  @Test
  void anyMixOfLoadsReplacesAndUndoesMatchesAModel() {
    Random random = new Random(11);
    Map<Long, List<Integer>> rowsOfLoad = new TreeMap<>();
    Map<String, Long> loadOfPath = new HashMap<>();
    int nextId = 0;
    for (int step = 0; step < 25; step++) {
      if (!rowsOfLoad.isEmpty() && random.nextInt(3) == 0) {
        long load = Iterables.get(rowsOfLoad.keySet(), random.nextInt(rowsOfLoad.size()));
        assertThat(firn.firn.undo(load, Progress.NONE).rows())
            .isEqualTo(rowsOfLoad.remove(load).size());
      } else {
        Map<Path, List<Integer>> files = new LinkedHashMap<>();
        for (int name : random.ints(4, 0, 8).distinct().toArray()) {
          List<Integer> ids =
              IntStream.range(nextId, nextId + 1 + random.nextInt(4)).boxed().toList();
          nextId += ids.size();
          files.put(
              firn.write(
                  name + ".csv",
                  ids.stream().map(id -> id + "\n").collect(joining("", "id\n", ""))),
              ids);
        }
        for (Load load :
            firn.load(table, List.copyOf(files.keySet()), "on-changed-file=replace").loads()) {
          Optional.ofNullable(loadOfPath.put(load.source(), load.id()))
              .ifPresent(rowsOfLoad::remove);
          rowsOfLoad.put(load.id(), files.get(Path.of(load.source())));
        }
      }
      List<String> expected =
          rowsOfLoad.values().stream().flatMap(List::stream).sorted().map(String::valueOf).toList();
      assertThat(ids()).isEqualTo(expected);
      assertThat(firn.firn.status().tables().get(0).rows()).isEqualTo(expected.size());
    }
  }

  @Test
  void manyFilesAndPartitionsMakeOneDataFileAPartition() {
    table = firn.table("columns: {id: int, day: date}, partition-by: [day]");
    List<Path> files =
        IntStream.range(0, 30)
            .mapToObj(
                file ->
                    firn.write(
                        file + ".csv",
                        IntStream.range(0, 300)
                            .mapToObj(day -> file + "," + LocalDate.ofEpochDay(day) + "\n")
                            .collect(joining("", "id,day\n", ""))))
            .toList();

    firn.load(table, files);

    assertThat(firn.query("SELECT count(*) FROM " + table).stats().filesScanned()).isEqualTo(300);
    assertThat(firn.rows("SELECT count(DISTINCT snapshot_id), sum(rows_loaded) FROM firn.loads"))
        .containsExactly("1|9000");
  }

  private List<String> ids() {
    return firn.rows("SELECT id FROM " + table + " ORDER BY id");
  }
}
