package io.firn.jobs.erase;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Multimap;
import io.firn.core.Progress;
import io.firn.core.TableName;
import io.firn.core.error.Words;
import io.firn.core.project.StreamDefinition;
import io.firn.core.state.StateDatabase;
import io.firn.engine.Queries;
import io.firn.ingest.Loader;
import io.firn.ingest.output.KeptFiles;
import io.firn.ingest.stream.Streamer;
import io.firn.ingest.upkeep.Upkeep;
import io.firn.ingest.write.Rejects;
import io.firn.jobs.sql.SqlRunner;
import io.firn.lake.Lake;
import io.firn.lake.LakeTable;
import io.firn.sql.statement.Mentions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Removes a table's rows for good, from every place where Firn keeps them. */
public record Eraser(Parts parts) {
  /** A reject's text. Bytes that are not UTF-8 are kept as base64, and its reason says so. */
  private static final String REJECTED =
      "if(reason LIKE '%"
          + Rejects.AS_BASE64
          + "', from_utf8(try(from_base64(original))), original)";

  /** What an erasure works with. */
  public record Parts(
      StateDatabase state,
      Loader loader,
      Loader.Parts loading,
      SqlRunner sql,
      Streamer streamer,
      Upkeep upkeep,
      KeptFiles kept) {
    Queries queries() {
      return loading.workshop().queries();
    }

    Lake lake() {
      return loading.lake();
    }
  }

  public Erasure run(Erasure.Order order, Progress progress) throws IOException {
    TableName name = order.table();
    LakeTable table = parts.lake().require(name);
    Multimap<String, String> otherNames = table.version().formerNames();
    table
        .layout()
        .definition()
        .columns()
        .forEach((column, given) -> otherNames.putAll(column, given.aliases()));
    Mentions mentions =
        Mentions.of(
            order.where(),
            table.version().columns(),
            otherNames,
            parts.loading.workshop().clock().instant());
    Map<String, StreamDefinition> streams = parts.streamer.into(name);
    if (!order.dryRun()) {
      // What could refuse does so before anything has changed.
      erasures(order, mentions).forEach(TableErasure::survey);
      progress.report("delivering what the streams hold");
      streams.keySet().forEach(parts.streamer::empty);
    }
    parts.loader.catchUp();
    List<TableErasure> erasures = erasures(order, mentions);
    List<String> sources =
        erasures.stream()
            .flatMap(erasure -> erasure.sources().stream())
            // An upload is deleted once it has loaded.
            .filter(
                source ->
                    !Path.of(source).startsWith(parts.loading.home().uploads())
                        || Files.exists(Path.of(source)))
            .distinct()
            .sorted()
            .toList();
    List<Erasure.Part> done = new ArrayList<>();
    for (TableErasure erasure : erasures) {
      done.add(order.dryRun() ? erasure.survey() : erasure.erase(progress));
    }
    StateErasure remembered = new StateErasure(parts.loading.home(), parts.state, mentions);
    long results = remembered.results();
    if (!order.dryRun()) {
      remembered.erase();
      sweepKept(progress);
      parts.upkeep.eraseCopies();
    }
    return new Erasure(
        order.dryRun(),
        done.stream().map(this::withVisibleFiles).toList(),
        List.copyOf(mentions.values()),
        List.copyOf(streams.keySet()),
        results,
        sources,
        notes(name, mentions, remembered));
  }

  /** A job's replaced files may hold the rows, under the hidden names by which they were read. */
  private void sweepKept(Progress progress) throws IOException {
    parts.kept.sweep();
    while (parts.kept.awaitsReads()) {
      TableErasure.awaitStatements(progress);
      parts.kept.sweep();
    }
  }

  private Erasure.Part withVisibleFiles(Erasure.Part part) {
    return new Erasure.Part(
        part.table(),
        part.rows(),
        part.files(),
        part.snapshots(),
        part.tags(),
        part.foreignFiles().stream()
            .flatMap(file -> parts.kept.visible(parts.lake().storage().path(file)).stream())
            .map(Path::toString)
            .distinct()
            .sorted()
            .toList());
  }

  private List<TableErasure> erasures(Erasure.Order order, Mentions mentions) {
    List<TableErasure> erasures =
        new ArrayList<>(List.of(new TableErasure(parts, order.table(), order.where())));
    if (!mentions.values().isEmpty()) {
      rejects(order.table())
          .forEach(
              table ->
                  erasures.add(new TableErasure(parts, table, mentions.in(REJECTED, "source"))));
      having("original", Stream.of(order.table().extras()))
          .forEach(
              table -> erasures.add(new TableErasure(parts, table, mentions.in("original", "''"))));
    }
    return erasures;
  }

  /** A stream's first table also has the rejects that never got as far as another. */
  private List<TableName> rejects(TableName name) {
    return having(
        "reason",
        Stream.concat(
                Stream.of(name),
                parts.streamer.into(name).values().stream().map(stream -> stream.into().get(0)))
            .distinct()
            .map(TableName::rejects));
  }

  private List<TableName> having(String column, Stream<TableName> names) {
    return names
        .filter(
            name ->
                parts
                    .lake()
                    .find(name)
                    .filter(table -> table.layout().schema().findField(column) != null)
                    .isPresent())
        .toList();
  }

  private List<String> notes(TableName name, Mentions mentions, StateErasure remembered) {
    List<String> notes = new ArrayList<>();
    if (!mentions.isComplete()) {
      notes.add(
          "some of the condition names no value with = or IN, so rejects, extras and the history of"
              + " queries are not searched for that part");
    }
    for (TableName rejects : rejects(name)) {
      String opaque =
          "original IS NULL OR original LIKE 'H4sI%'"
              + (mentions.values().stream().allMatch(CharMatcher.ascii()::matchesAllOf)
                  ? ""
                  : " OR reason LIKE '%" + Rejects.AS_BASE64 + "'");
      long count =
          parts
              .queries()
              .rows(
                  "SELECT count(*) FROM \"%s\".\"%s\" WHERE %s"
                      .formatted(rejects.database(), rejects.table(), opaque),
                  null)
              .get(0)
              .get(0)
              .asLong();
      if (count > 0) {
        notes.add(
            Words.count(count, "reject")
                + " in "
                + rejects
                + " cannot be searched, being compressed, not UTF-8 or kept in a file; find them"
                + " with: "
                + opaque);
      }
    }
    parts.streamer.into(name).keySet().stream()
        .flatMap(stream -> parts.streamer.damagedCopies(stream).stream())
        .forEach(
            copy ->
                notes.add(
                    copy
                        + " is a copy of a damaged log, which may hold such records; delete it when"
                        + " you are done with it"));
    List<String> dropped = parts.lake().require(name).version().droppedColumns();
    if (!dropped.isEmpty()) {
      notes.add(
          "no row is found by what it had in the dropped "
              + Words.quoteAll(dropped)
              + ", which its file and the history may still hold; name such rows by another"
              + " column");
    }
    if (parts.state.isShared()) {
      notes.add(
          "PostgreSQL's write-ahead log and backups may still hold the values, and so may the"
              + " prompt's history and copies of damaged logs in other homes");
    }
    if (remembered.payloadsMention()) {
      notes.add(
          "an event, a message or a run's input or output has one of the values, until it expires"
              + " after the setting 'keep-history'");
    }
    return notes;
  }
}
