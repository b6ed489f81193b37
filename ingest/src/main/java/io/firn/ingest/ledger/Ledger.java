package io.firn.ingest.ledger;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.firn.core.Json;
import io.firn.core.TableName;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.project.TableDefinition;
import io.firn.core.state.StateDatabase;
import io.firn.core.state.Statements;
import io.firn.lake.Commit;
import io.firn.lake.Lake;
import io.firn.lake.LakeTable;
import io.firn.lake.Marker;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The record of every load. With the tables' markers it makes each file load once. */
public final class Ledger {

  private final StateDatabase state;
  private final Lake lake;
  private final InstantSource clock;
  private final String writer;

  public Ledger(StateDatabase state, Lake lake, InstantSource clock) {
    this.clock = clock;
    this.state = state;
    this.lake = lake;
    Function<Statements, Optional<String>> find =
        sql -> sql.first("SELECT id FROM writer", row -> row.getString(1));
    this.writer =
        state
            .read(find)
            .orElseGet(
                () ->
                    state.transact(
                        sql -> {
                          sql.run(
                              "INSERT INTO writer (id, last_load) SELECT ?, 0 WHERE NOT EXISTS"
                                  + " (SELECT 1 FROM writer)",
                              UUID.randomUUID().toString());
                          return find.apply(sql).orElseThrow();
                        }));
  }

  /** The name of this Firn among the writers of a table. */
  public String writer() {
    return writer;
  }

  public StateDatabase state() {
    return state;
  }

  /** Sets aside numbers for loads, and gives the first. */
  public long reserve(int count) {
    long start = startOfNumbers();
    return state.transact(
            sql ->
                sql.first(
                        "UPDATE writer SET last_load = CASE WHEN last_load < ? THEN ? ELSE"
                            + " last_load END + ? RETURNING last_load",
                        row -> row.getLong(1),
                        start,
                        start,
                        count)
                    .orElseThrow())
        - count
        + 1;
  }

  /**
   * Other Firns may write to an outside catalog's tables, and an undo takes out all rows with its
   * load's number. So there each has a range by its name, of 15 digits, which a spreadsheet still
   * keeps.
   */
  private long startOfNumbers() {
    return hasOutsideCatalog()
        ? (100_000 + Math.floorMod(writer.hashCode(), 900_000)) * TableDefinition.LOADS_PER_WRITER
        : 0;
  }

  private boolean hasOutsideCatalog() {
    return lake.catalog().address().isPresent();
  }

  public PastLoads past() {
    return new PastLoads(this);
  }

  public List<Load> loadedInto(LakeTable table) {
    return select("table_id = ? AND outcome = 'loaded' ORDER BY id", table.id());
  }

  /** The first file that a run could not load, and that nothing has loaded since. */
  public static Optional<String> firstFailedIn(Statements sql, long run) {
    return sql.first(
        "SELECT source FROM loads WHERE run = ? AND outcome = 'failed' AND unresolved ORDER BY id"
            + " LIMIT 1",
        row -> row.getString(1),
        run);
  }

  /** What a run has committed, whatever became of it since. */
  public List<Load> committedBy(long run) {
    return select("run = ? AND outcome NOT IN ('held', 'failed') ORDER BY id", run);
  }

  public boolean isAloneInCommit(Load load) {
    return select("id <> ? AND snapshot = ? LIMIT 1", load.id(), requireNonNull(load.snapshot()))
        .isEmpty();
  }

  public List<Load> overwrittenBy(long snapshot) {
    return select("changed_by = ? AND outcome = 'overwritten'", snapshot);
  }

  /**
   * A load that has rejects, as it came, even if it has since been summed up.
   *
   * @param reading how it was read, as JSON
   */
  public record Rejecting(Load load, boolean isInTable, @Nullable String reading) {}

  /** Finds the load of some rejects of a table by their number and source. */
  public Optional<Rejecting> rejecting(long id, String source, @Nullable LakeTable table) {
    String tableId = table == null ? null : table.id();
    return state.read(
        sql ->
            BatchSums.entryOf(sql, id, source, tableId)
                .flatMap(
                    entry ->
                        sql.first(
                            "SELECT "
                                + LedgerRows.COLUMNS
                                + ", table_id, reading FROM loads WHERE id = ?",
                            row -> {
                              Load load = LedgerRows.load(row);
                              return new Rejecting(
                                  load.as(id, BatchSums.batchSource(load)),
                                  load.outcome() == Outcome.LOADED
                                      && Objects.equals(row.getString("table_id"), tableId)
                                      && load.rows().rejected() > 0,
                                  row.getString("reading"));
                            },
                            entry)));
  }

  /** What tables of rejects are owed, the oldest first. */
  public List<Debt> debts() {
    return state.read(
        sql ->
            sql.list(
                "SELECT content FROM debts ORDER BY number",
                row -> Json.read(row.getString(1), Debt.class)));
  }

  public boolean owes(TableName table) {
    return debts().stream().anyMatch(debt -> debt.table().equals(table));
  }

  /** The tables with a batch in doubt or a debt. */
  public List<TableName> unsettled() {
    return Stream.concat(withBatches().stream(), debts().stream().map(Debt::table))
        .distinct()
        .toList();
  }

  private List<TableName> withBatches() {
    return state.read(
        sql ->
            sql.list(
                "SELECT DISTINCT table_name FROM batches",
                row -> TableName.parse(row.getString(1))));
  }

  public boolean hasBatchInDoubt(TableName table) {
    return state
        .read(
            sql ->
                sql.first(
                    "SELECT token FROM batches WHERE table_name = ?",
                    row -> row.getString(1),
                    table.toString()))
        .isPresent();
  }

  /** The commits into a table that may yet land. */
  public Set<String> tokensInDoubt(LakeTable table) {
    return Set.copyOf(
        state.<List<String>>read(
            sql ->
                sql.list(
                    "SELECT token FROM batches WHERE table_id = ?",
                    row -> row.getString(1),
                    table.id())));
  }

  /** One of the loads that a snapshot brought, and whose rows are still in the table. */
  public Optional<Load> anyLoadedBy(LakeTable table, long snapshot) {
    return select(
            "snapshot = ? AND table_id = ? AND outcome = 'loaded' LIMIT 1", snapshot, table.id())
        .stream()
        .findFirst();
  }

  Instant now() {
    return clock.instant();
  }

  public Optional<Load> find(long id) {
    return select("id = ?", id).stream().findFirst();
  }

  /** Whether a load went into this very table, and not into a dropped one of its name. */
  public boolean belongsTo(Load load, LakeTable table) {
    return !select("id = ? AND table_id = ?", load.id(), table.id()).isEmpty();
  }

  /** The held and failed files that nothing has since taken the place of. */
  public List<Load> unresolved() {
    return select("unresolved ORDER BY id");
  }

  public void forEach(Consumer<Load> action) {
    // In pages, so that a slow reader neither holds the database nor the whole ledger.
    for (List<Load> page = select("id > 0 ORDER BY id LIMIT 10000");
        !page.isEmpty();
        page = select("id > ? ORDER BY id LIMIT 10000", page.get(page.size() - 1).id())) {
      page.forEach(action);
    }
  }

  /** The number and name for a table's next commit. */
  Marker nextMarker(LakeTable table) {
    return new Marker(
        writer,
        table.marker(writer).map(Marker::number).orElse(0L) + 1,
        UUID.randomUUID().toString());
  }

  Optional<Marker> lastMarker(LakeTable table) {
    return table.marker(writer);
  }

  void store(Batch batch, LakeTable table, Marker marker) {
    state.write(
        sql -> {
          BatchSums.requireUnfolded(sql, batch);
          sql.run(
              "INSERT INTO batches (token, table_id, table_name, number, content) VALUES (?, ?,"
                  + " ?, ?, ?)",
              marker.token(),
              table.id(),
              table.name().toString(),
              marker.number(),
              Json.write(batch));
        });
  }

  /** A commit that timed out, or a stalled server's, can land after its job has begun again. */
  void requireUndone(Batch batch) {
    Deed deed = batch.deed();
    if (deed != null
        && (state.isShared() || hasOutsideCatalog())
        && state.read(sql -> deed.find(sql, JsonNode.class)).isPresent()) {
      throw new FirnException(
          Code.COMMIT_FAILED,
          Place.of("job " + deed.job()),
          "an earlier try has made this step meanwhile",
          "retry the run, which goes on after it");
    }
  }

  void forget(Marker marker) {
    state.write(sql -> sql.run("DELETE FROM batches WHERE token = ?", marker.token()));
  }

  void dropped(LakeTable table) {
    state.write(sql -> JobRows.forget(sql, table));
  }

  /** Gives a table's loads the name that it has now. */
  public void follow(LakeTable table) {
    state.write(
        sql ->
            sql.run(
                "UPDATE loads SET table_name = ? WHERE table_id = ?",
                table.name().toString(),
                table.id()));
  }

  /**
   * A load's table under its present name, though a crash or another engine kept that from the
   * ledger.
   */
  public TableName tableOf(Load load) {
    if (lake.find(load.table()).filter(table -> belongsTo(load, table)).isPresent()) {
      return load.table();
    }
    Optional<LakeTable> renamed =
        lake.tables().stream().filter(table -> belongsTo(load, table)).findFirst();
    renamed.ifPresent(this::follow);
    return renamed.map(LakeTable::name).orElse(load.table());
  }

  /** Records a batch that changes no table. */
  void record(Batch batch, @Nullable LakeTable table) {
    state.write(
        sql -> {
          BatchSums.requireUnfolded(sql, batch);
          LedgerRows.apply(sql, batch, table == null ? null : table.id(), null, clock.instant());
        });
  }

  /** Catches up with commits that landed without being recorded, in every table. */
  public void reconcile() {
    withBatches().forEach(name -> lake.find(name).ifPresent(this::reconcile));
  }

  /**
   * Applies the stored batch that a table's marker names, and forgets those that lost to it. One
   * with a higher number stays, since its commit may yet land.
   */
  public void reconcile(LakeTable table) {
    Marker marker = table.marker(writer).orElse(null);
    String decided = "FROM batches WHERE table_id = ? AND number <= ?";
    if (marker != null
        && !state
            .read(
                sql ->
                    sql.list(
                        "SELECT token " + decided,
                        row -> row.getString(1),
                        table.id(),
                        marker.number()))
            .isEmpty()) {
      state.write(
          sql -> {
            sql.first(
                    "SELECT content FROM batches WHERE token = ?",
                    row -> Json.read(row.getString(1), Batch.class),
                    marker.token())
                .ifPresent(
                    batch -> {
                      Optional<Long> snapshot = Commit.snapshotOf(table, marker.token());
                      LedgerRows.apply(
                          sql, batch, table.id(), snapshot.orElse(null), clock.instant());
                      snapshot.ifPresent(id -> JobRows.follow(sql, table, id, batch.deed()));
                      snapshot
                          .filter(id -> !Commit.isRewrite(table, id))
                          .ifPresent(
                              id ->
                                  LoadNews.ofCommit(sql, table.name(), id, batch, clock.instant()));
                    });
            sql.run("DELETE " + decided, table.id(), marker.number());
          });
    }
  }

  List<Load> select(String condition, Object... values) {
    return state.read(
        sql ->
            sql.list(
                "SELECT " + LedgerRows.COLUMNS + " FROM loads WHERE " + condition,
                LedgerRows::load,
                values));
  }
}
