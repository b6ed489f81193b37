package io.firn.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.firn.ingest.ledger.Load;
import io.firn.ingest.ledger.Outcome;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A catalog may fail before or after it applies a commit, or apply one late. */
class CatalogFaultTest {
  /** What the catalog does with the next commits, given the way to apply each. */
  private final Deque<Consumer<Runnable>> faults = new ArrayDeque<>();

  @AutoClose TestFirn firn;
  private String table;
  private Path file;

  @BeforeEach
  void open(@TempDir Path root) {
    firn =
        new TestFirn(
            root,
            new Seams(
                InstantSource.fixed(TestFirn.START),
                step -> {},
                real -> new FaultyCatalog(real, faults),
                Long.MAX_VALUE,
                Map.of()));
    table = firn.table("columns: {id: int}");
    firn.loadText(table, "csv", "id\n0\n");
    file = firn.write("a.csv", "id\n1\n");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCommitThatLandedCountsWhateverIsReported(boolean asConflict) {
    faults.add(
        apply -> {
          apply.run();
          throw asConflict
              ? new CommitFailedException("conflict")
              : new IllegalStateException("timed out");
        });

    assertThat(firn.load(table, file).rows()).isEqualTo(1);

    assertLoadedOnce();
  }

  @Test
  void aCommitThatFailedLeavesTheFileToBeLoaded() {
    faults.add(
        apply -> {
          throw new IllegalStateException("timed out");
        });

    assertThatThrownBy(() -> firn.load(table, file)).hasMessageContaining("COMMIT_FAILED");
    assertThat(firn.load(table, file).rows()).isEqualTo(1);

    assertLoadedOnce();
  }

  @Test
  void aCommitThatLandsDuringItsRetryWins() {
    AtomicReference<Runnable> late = new AtomicReference<>();
    faults.add(
        apply -> {
          late.set(apply);
          throw new IllegalStateException("timed out");
        });
    faults.add(
        apply -> {
          late.get().run();
          apply.run();
        });

    assertThatThrownBy(() -> firn.load(table, file)).hasMessageContaining("COMMIT_FAILED");
    assertThat(firn.load(table, file).loads())
        .extracting(Load::outcome)
        .containsExactly(Outcome.SKIPPED);

    assertLoadedOnce();
  }

  private void assertLoadedOnce() {
    assertThat(faults).isEmpty();
    assertThat(firn.load(table, file).rows()).isZero();
    assertThat(
            firn.rows(
                "SELECT t.id FROM "
                    + table
                    + " t JOIN firn.loads l ON t._load = l.id AND outcome = 'loaded' ORDER BY 1"))
        .containsExactly("0", "1");
    assertThat(firn.rows("SELECT count(*) FROM " + table)).containsExactly("2");
  }
}
