package io.firn.engine;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.firn.core.project.TableDefinition;
import io.firn.core.state.Statements;
import io.firn.core.type.Field;
import io.firn.lake.Changes;
import io.firn.lake.LakeTable;
import io.firn.lake.Layout;
import io.firn.lake.LocalCopies;
import io.firn.lake.NewFile;
import io.firn.lake.Premise;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;

/**
 * Settles a batch of drafts against a table: which stored rows go, and which records come.
 *
 * <p>Each key has one winner among its updates and deletes. Its rivals are the stored rows with
 * that key, and the inserts before it. A rival goes unless it is newer, and a newer one stops the
 * winner. Only keys and positions are held in memory.
 */
public final class Upsert implements AutoCloseable {
  /**
   * What the batch does.
   *
   * @param removal the positions that go, and what that was decided on
   * @param unsettled replayed records of which it is not known whether they are newer than their
   *     row
   */
  public record Outcome(
      Changes removal, List<NewFile> rows, Map<Long, KeyCounts> counts, List<Unsettled> unsettled) {
    public static Outcome adding(List<NewFile> rows) {
      return new Outcome(Changes.NONE, rows, Map.of(), List.of());
    }
  }

  /** A record that is left out. */
  public record Unsettled(long load, long line, String original) {}

  private final DuckDb db;
  private final TableWriter writer;
  private final LocalCopies local;
  private final Layout layout;
  private final Schema drafted;
  private final List<NewFile> files;
  private final List<Types.NestedField> key;
  private final Optional<Types.NestedField> order;
  private final String keys;

  /** The schema of its working tables. */
  private final String own = "u" + UUID.randomUUID().toString().replace("-", "");

  Upsert(DuckDb db, TableWriter writer, Drafts drafts, List<NewFile> files, LocalCopies local) {
    this.local = local;
    this.db = db;
    this.writer = writer;
    this.layout = drafts.table();
    this.drafted = drafts.layout().schema();
    this.files = files;
    this.key = drafts.keying().key().stream().map(drafted::findField).toList();
    this.order = Optional.ofNullable(drafts.keying().orderBy()).map(drafted::findField);
    this.keys = key.stream().map(Upsert::column).collect(joining(", "));
  }

  /** Gives the loads in which two records compete, and neither is known to be the later. */
  public Set<Long> gather() {
    run(
        """
        CREATE SCHEMA %1$s;
        CREATE TABLE %1$s.records AS SELECT %2$s, %3$s AS version, %4$s AS load,
          (CAST(%4$s AS HUGEINT) << 64) + %5$s AS arrival, %6$s AS operation, task, pos FROM (%7$s)\
        """
            .formatted(
                own,
                keys,
                order.map(Upsert::column).orElse("CAST(NULL AS INTEGER)"),
                column(TableDefinition.LOAD_COLUMN),
                column(Drafts.Extra.NUMBER.column()),
                column(Drafts.Extra.OPERATION.column()),
                drafts()));
    return Set.copyOf(
        list(
            "SELECT DISTINCT load FROM %s.records WHERE CAST(load AS HUGEINT) << 64 = arrival GROUP BY %s, version, load HAVING count(*) > 1"
                .formatted(own, keys),
            row -> row.getLong(1)));
  }

  /**
   * Writes the delete files and the data files, once the records are gathered.
   *
   * @param replays whether the records are as old as their loads, and not newer than every row
   */
  public Outcome settle(Optional<LakeTable> table, boolean replays, Path folder) {
    chooseWinners();
    org.apache.iceberg.expressions.Expression range = KeyedFiles.range(key, files);
    List<FileScanTask> tasks =
        table
            .filter(found -> key.stream().allMatch(column -> stored(found, column).isPresent()))
            .map(
                found ->
                    new KeyedFiles(db, key, own + ".winners")
                        .among(
                            found.plan(
                                range,
                                Lists.transform(
                                    key,
                                    column ->
                                        found
                                            .version()
                                            .metadata()
                                            .schema()
                                            .findColumnName(column.fieldId())))))
            .map(local::of)
            .orElse(List.of());
    meetRivals(
        tasks.isEmpty() ? List.of() : List.of(storedRivals(table.orElseThrow(), tasks, replays)));
    Changes removal =
        tasks.isEmpty()
            ? Changes.NONE
            : RowRemoval.ofPositions(
                    db,
                    tasks,
                    "SELECT task, pos FROM %s.going WHERE stored".formatted(own),
                    folder.resolve("deletes"))
                .changes();
    Premise premise =
        table
            .map(found -> Premise.of(found, range, tasks))
            .orElseGet(() -> new Premise(null, Expressions.alwaysTrue(), List.of()));
    return new Outcome(
        removal.restingOn(premise),
        writeRows(folder.resolve("rows")),
        count(),
        replays ? unsettled() : List.of());
  }

  /** A record with no version goes by arrival alone: it has "cleared" all that came before it. */
  private void chooseWinners() {
    String keyed = "FROM " + own + ".records WHERE operation <> 'insert'";
    run(
        "CREATE TABLE "
            + own
            + ".winners AS "
            + (order.isEmpty()
                ? "SELECT *, arrival AS cleared " + keyed
                : "FROM (SELECT *, max(arrival) FILTER (version IS NULL) OVER (PARTITION BY %s) AS cleared %s) WHERE arrival >= coalesce(cleared, 0)"
                    .formatted(keys, keyed))
            + " QUALIFY row_number() OVER (PARTITION BY %s ORDER BY version DESC NULLS LAST, arrival DESC) = 1"
                .formatted(keys));
  }

  /** Reads no more of the files than their keys, and what tells a row's age. */
  private String storedRivals(LakeTable table, List<FileScanTask> tasks, boolean replays) {
    Optional<Types.NestedField> version = order.flatMap(column -> stored(table, column));
    Optional<Types.NestedField> load =
        stored(table, drafted.findField(TableDefinition.LOAD_COLUMN))
            .filter(unused -> replays && layout.definition().trace());
    List<Types.NestedField> read =
        Streams.concat(
                key.stream().flatMap(column -> stored(table, column).stream()),
                version.stream(),
                load.stream())
            .toList();
    String newer =
        replays
            // Two Firns' numbers do not tell which load came first.
            ? "CASE WHEN %1$s <> w.version THEN %1$s > w.version WHEN %2$s <> w.load AND %2$s //"
                + " %3$s = w.load // %3$s THEN %2$s > w.load END"
            : "coalesce(w.cleared IS NULL AND %1$s > w.version, false)";
    return "SELECT w.task AS winner_task, w.pos AS winner_pos, true AS stored, r.task, r.pos, %s AS newer FROM (%s) r JOIN %s.winners w USING (%s)"
        .formatted(
            newer.formatted(
                version.map(found -> "r." + column(found)).orElse("NULL"),
                load.map(found -> "r." + column(found)).orElse("NULL"),
                TableDefinition.LOADS_PER_WRITER),
            new DeleteSql(tasks).liveRows(read, this::withWinnersKeys),
            own,
            keys);
  }

  /**
   * The ranges let the reader pass over row groups. DuckDB would put a plain join after those with
   * the deletes.
   */
  private String withWinnersKeys(String rows) {
    return key.stream()
        .map(
            column ->
                " AND %1$s BETWEEN (SELECT min(%1$s) FROM %2$s.winners) AND (SELECT max(%1$s) FROM %2$s.winners)"
                    .formatted(column(column), own))
        .collect(
            joining(
                "",
                "FROM (%1$s) WHERE ((%2$s) IN (SELECT %2$s FROM %3$s.winners)) IS TRUE"
                    .formatted(rows, keys, own),
                ""));
  }

  /** Finds the rivals that are "going", and the records that are "left_out" of the new rows. */
  private void meetRivals(List<String> stored) {
    String inserted =
        """
        SELECT w.task AS winner_task, w.pos AS winner_pos, false AS stored, r.task, r.pos,
          coalesce(r.arrival > coalesce(w.cleared, 0) AND r.version > w.version, false) AS newer
        FROM %1$s.records r JOIN %1$s.winners w USING (%2$s) WHERE r.operation = 'insert' AND r.arrival < w.arrival\
        """
            .formatted(own, keys);
    run(
        """
        CREATE TABLE %1$s.rivals AS %2$s;
        CREATE TABLE %1$s.stopped AS SELECT winner_task, winner_pos, bool_or(newer) IS NULL AS unsettled
          FROM %1$s.rivals WHERE newer IS NOT FALSE GROUP BY ALL;
        CREATE VIEW %1$s.going AS FROM %1$s.rivals WHERE NOT newer;
        CREATE TABLE %1$s.left_out AS
          SELECT load, task, pos, 'superseded' AS fate FROM %1$s.records ANTI JOIN %1$s.winners USING (task, pos) WHERE operation <> 'insert'
          UNION ALL SELECT load, task, pos, 'superseded' FROM %1$s.records SEMI JOIN (FROM %1$s.going WHERE NOT stored) USING (task, pos)
          UNION ALL SELECT load, task, pos, CASE WHEN unsettled THEN 'unsettled' WHEN NOT unsettled THEN 'superseded' ELSE 'delete' END
            FROM %1$s.winners LEFT JOIN %1$s.stopped ON task = winner_task AND pos = winner_pos WHERE unsettled IS NOT NULL OR operation = 'delete'\
        """
            .formatted(
                own, String.join(" UNION ALL ", Iterables.concat(List.of(inserted), stored))));
  }

  private List<NewFile> writeRows(Path folder) {
    List<Field> fields = layout.definition().fields();
    String select =
        "SELECT nullif(%s, 0) AS load, %s FROM (%s) ANTI JOIN %s.left_out USING (task, pos)"
            .formatted(
                column(TableDefinition.LOAD_COLUMN),
                IntStream.range(0, fields.size())
                    .mapToObj(i -> column(fields.get(i).name()) + " AS c" + i)
                    .collect(joining(", ")),
                drafts(),
                own);
    RowSource rows = new RowSource.Selected(select, Lists.transform(fields, Field::type));
    return writer.write(
        layout,
        List.of(Engine.Input.plain(rows, layout.definition())),
        RowObserver.TRUSTING,
        folder);
  }

  private Map<Long, KeyCounts> count() {
    Map<Long, KeyCounts> counts = new HashMap<>();
    list(
            """
            SELECT load, count_if(fate = 'superseded'), count_if(fate = 'delete'), 0, 0 FROM %1$s.left_out GROUP BY 1
            UNION ALL SELECT load, 0, 0, count_if(operation = 'update'), count_if(operation = 'delete')
              FROM %1$s.winners w JOIN %1$s.going ON w.task = winner_task AND w.pos = winner_pos WHERE stored GROUP BY 1\
            """
                .formatted(own),
            row ->
                Map.entry(
                    row.getLong(1),
                    new KeyCounts(row.getLong(2), row.getLong(3), row.getLong(4), row.getLong(5))))
        .forEach(load -> counts.merge(load.getKey(), load.getValue(), KeyCounts::plus));
    return counts;
  }

  private List<Unsettled> unsettled() {
    return list(
        "SELECT load, %s, %s FROM (%s) JOIN %s.left_out USING (task, pos) WHERE fate = 'unsettled'"
            .formatted(
                column(Drafts.Extra.LINE.column()),
                column(Drafts.Extra.ORIGINAL.column()),
                drafts(),
                own),
        row -> new Unsettled(row.getLong(1), row.getLong(2), row.getString(3)));
  }

  /** A column as the table has it, unless this batch adds it. */
  private static Optional<Types.NestedField> stored(LakeTable table, Types.NestedField column) {
    return Optional.ofNullable(table.layout().schema().findField(column.fieldId()));
  }

  private String drafts() {
    return "SELECT *, CAST(file_index AS BIGINT) AS task, file_row_number AS pos FROM %s t(%s)"
        .formatted(
            DuckDb.readParquet(files.stream().map(NewFile::path)),
            drafted.columns().stream().map(Upsert::column).collect(joining(", ")));
  }

  private String column(String name) {
    return column(drafted.findField(name));
  }

  private static String column(Types.NestedField field) {
    return "f" + field.fieldId();
  }

  private void run(String statements) {
    db.call(
        sql -> {
          sql.run(statements);
          return true;
        });
  }

  private <T> List<T> list(String query, Statements.RowReader<T> reader) {
    return db.call(sql -> sql.list(query, reader));
  }

  @Override
  public void close() {
    try (local) {
      run("DROP SCHEMA IF EXISTS " + own + " CASCADE");
    }
  }
}
