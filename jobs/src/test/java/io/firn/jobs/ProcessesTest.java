package io.firn.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import io.firn.core.Checkpoint;
import io.firn.ingest.ledger.Step;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Loads in other processes: killed at each point, or running side by side. */
class ProcessesTest {
  private static final int HALTED = 77;
  private static final String TABLE = "db.t";

  @AutoClose TestFirn firn;

  @BeforeEach
  void open(@TempDir Path root) {
    firn = new TestFirn(root);
  }

  /**
   * Takes the folder, the step to halt at, perhaps with " again",, and files to load one at a time.
   */
  public static void main(String[] arguments) {
    Set<Checkpoint> seen = new HashSet<>();
    Consumer<Checkpoint> halt =
        step -> {
          if (arguments[1].equals(step + (seen.add(step) ? "" : " again"))) {
            Runtime.getRuntime().halt(HALTED);
          }
        };
    try (TestFirn child =
        new TestFirn(
            Path.of(arguments[0]),
            new Seams(
                InstantSource.fixed(TestFirn.START),
                halt,
                UnaryOperator.identity(),
                Long.MAX_VALUE,
                Map.of()))) {
      Arrays.stream(arguments)
          .skip(2)
          .forEach(
              file ->
                  assertThat(child.load(TABLE, Path.of(file), "on-bad-row=reject").problems())
                      .isEmpty());
    }
    System.exit(0);
  }

  @ParameterizedTest
  @EnumSource(Step.class)
  void aFirstLoadThatIsKilledLoadsOnceAfterwards(Step step) throws Exception {
    Path file = firn.write("a.csv", "id\n1\n2\n");

    assertThat(start(step.name(), List.of(file)).waitFor()).isEqualTo(HALTED);

    boolean landed = step.compareTo(Step.COMMITTED) >= 0;
    assertThat(firn.rows("SELECT count(*) FROM firn.loads")).containsExactly(landed ? "1" : "0");
    assertThat(firn.load(TABLE, file).rows()).isEqualTo(landed ? 0 : 2);
    assertThat(firn.rows("SELECT id FROM db.t ORDER BY id")).containsExactly("1", "2");
  }

  @ParameterizedTest
  @EnumSource(names = {"STORED", "COMMITTED"})
  void aReplaceThatIsKilledShowsOneVersionOrTheOther(Step step) throws Exception {
    firn.load(TABLE, List.of(firn.write("a.csv", "id\n1\n"), firn.write("b.csv", "id\n9\n")));
    Path grown = firn.write("a.csv", "id\n1\n2\n");

    assertThat(start(step.name(), List.of(grown)).waitFor()).isEqualTo(HALTED);

    assertThat(firn.rows("SELECT id FROM db.t ORDER BY id"))
        .isEqualTo(step == Step.STORED ? List.of("1", "9") : List.of("1", "2", "9"));
    firn.load(TABLE, grown);
    assertThat(firn.rows("SELECT id FROM db.t ORDER BY id")).containsExactly("1", "2", "9");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"STORED", "COMMITTED", "TABLE_CREATED", "STORED again", "COMMITTED again"})
  void rejectsLandOnceWhereverTheLoadIsKilled(String step) throws Exception {
    firn.loadText(TABLE, "csv", "id\n1\n");
    Path file = firn.write("a.csv", "id\n2\nx\n");

    assertThat(start(step, List.of(file)).waitFor()).isEqualTo(HALTED);

    if (step.equals("STORED")) {
      firn.load(TABLE, file, "on-bad-row=reject");
    }
    assertThat(firn.rows("SELECT id FROM db.t ORDER BY id")).containsExactly("1", "2");
    assertThat(firn.rows("SELECT original FROM db.t_rejects")).containsExactly("x");
    assertThat(firn.load(TABLE, file, "on-bad-row=reject").rows()).isZero();
    assertThat(firn.root.resolve(".firn/rejects-due")).isEmptyDirectory();
  }

  @Test
  void whatAKilledProcessLeftIsRemoved() throws Exception {
    start(Step.WRITTEN.name(), List.of(firn.write("a.csv", "id\n1\n"))).waitFor();
    Path work = firn.root.resolve(".firn/tmp/firn-1/work");
    assertThat(work).isNotEmptyDirectory();

    new TestFirn(firn.root).close();

    assertThat(work).doesNotExist();
  }

  @Test
  void twoProcessesLoseAndDoubleNothing() throws Exception {
    List<Path> files =
        IntStream.range(0, 30).mapToObj(id -> firn.write(id + ".csv", "id\n" + id + "\n")).toList();

    List<Process> both =
        List.of(start("-", files.subList(0, 20)), start("-", files.subList(10, 30)));

    for (Process process : both) {
      assertThat(process.waitFor()).isZero();
    }
    assertThat(firn.rows("SELECT count(*), count(DISTINCT id) FROM db.t")).containsExactly("30|30");
  }

  private Process start(String haltAt, List<Path> files) throws IOException {
    return firn.fork(
        getClass(), Stream.concat(Stream.of(haltAt), files.stream().map(Path::toString)).toList());
  }
}
