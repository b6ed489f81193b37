package io.firn.ingest.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import com.google.common.base.Utf8;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.hash.Hashing;
import com.google.common.io.Closer;
import io.firn.core.ExactJson;
import io.firn.core.TableName;
import io.firn.core.error.BadText;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.core.project.LoadOptions;
import io.firn.core.state.Disk;
import io.firn.core.state.Shelf;
import io.firn.ingest.Loader;
import io.firn.ingest.ledger.Parcel;
import io.firn.ingest.read.Limits;
import io.firn.ingest.read.RecordReader;
import io.firn.ingest.write.Rejects;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** The parcels of one batch, while they are being filled. */
final class Packing implements Sidings, Closeable {

  /** Keys that are ids would raise alerts without end. */
  static final int MOST_NEW_KEYS = 50;

  private static final int LINE_BYTES = Limits.ROW_LENGTH / 2;

  private record Label(TableName table, Parcel.Holds holds, LoadOptions.NewColumns newColumns) {}

  private final String stream;
  private final TableName rejects;
  private final Path folder;
  private final Loader.Parts parts;
  private final Map<Label, LinesFile> files = new LinkedHashMap<>();
  private final SetMultimap<TableName, String> newKeys = LinkedHashMultimap.create();

  /** The tables with a line that is marked as an update or a delete. */
  private final Set<TableName> changed = new HashSet<>();

  private long dropped;

  Packing(String stream, TableName rejects, Path folder, Loader.Parts parts) throws IOException {
    this.stream = stream;
    this.rejects = rejects;
    this.folder = folder;
    this.parts = parts;
    Disk.createFolders(folder);
  }

  static Path fileOf(Parcel parcel, Path folder) {
    return folder.resolve(parcel.id() + ".jsonl");
  }

  void addRow(TableName table, LoadOptions.NewColumns newColumns, byte[] line) {
    add(new Label(table, Parcel.Holds.ROWS, newColumns), line);
    if (line[0] != '{') {
      changed.add(table);
    }
  }

  private void add(Label label, byte[] line) {
    files
        .computeIfAbsent(
            label,
            unused -> {
              try {
                return new LinesFile(folder.resolve(UUID.randomUUID().toString()));
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            })
        .add(line);
  }

  /** Throws {@link BadText} if they do not fit a row. */
  void keepExtras(TableName table, StreamRecord record, RecordReader.Line line) {
    ObjectNode row =
        about(record, Parcel.Holds.EXTRAS)
            .put("arrived", Instant.ofEpochMilli(record.arrivedMillis()).toString())
            .put("original", new String(line.json(), UTF_8));
    line.extras().forEach(row.putObject("extras")::put);
    byte[] encoded = row.toString().getBytes(UTF_8);
    if (encoded.length > LINE_BYTES) {
      throw new BadText(
          "the record has keys that "
              + table
              + " lacks, and is too large to keep in "
              + table.extras(),
          "add their columns, or send smaller records");
    }
    add(new Label(table.extras(), Parcel.Holds.EXTRAS, LoadOptions.NewColumns.FAIL), encoded);
    for (String path : line.extras().keySet()) {
      if (newKeys.size() < MOST_NEW_KEYS) {
        newKeys.put(table, path.replaceAll("\\[[^]]*]", ""));
      }
    }
  }

  @Override
  public void reject(StreamRecord record, Problem problem) {
    boolean isText = Utf8.isWellFormed(record.data());
    Parcel.Holds holds = record.isAsPut() ? Parcel.Holds.RETURNS : Parcel.Holds.REJECTS;
    ObjectNode row =
        about(record, holds)
            .put("column", problem.place().column())
            .put("code", problem.code().name())
            .put(
                "reason",
                isText
                    ? problem.cause().replace(Rejects.AS_BASE64, "")
                    : problem.cause() + Rejects.AS_BASE64)
            .put("fix", problem.fix())
            .put(
                "original",
                isText
                    ? new String(record.data(), UTF_8)
                    : Base64.getEncoder().encodeToString(record.data()));
    byte[] encoded = row.toString().getBytes(UTF_8);
    if (encoded.length > LINE_BYTES) {
      holds = Parcel.Holds.REJECTS;
      encoded =
          row.<ObjectNode>setAll(about(record, holds))
              .putNull("original")
              .put(
                  "reason",
                  Ascii.truncate(problem.cause(), 1_000, "...")
                      + " (its bytes are too many for a row, and are in "
                      + setAside(record.data())
                      + ")")
              .toString()
              .getBytes(UTF_8);
    }
    add(new Label(rejects, holds, LoadOptions.NewColumns.FAIL), encoded);
  }

  private Path setAside(byte[] data) {
    try {
      Path aside = parts.home().streams().resolve("large-rejects");
      Disk.createFolders(aside);
      Path file = Files.write(aside.resolve(Hashing.sha256().hashBytes(data).toString()), data);
      Disk.sync(file);
      Disk.sync(aside);
      return file;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private ObjectNode about(StreamRecord record, Parcel.Holds holds) {
    return ExactJson.object()
        .put("source", Parcel.sourceOf(stream, holds))
        .put("line", record.number() == StreamRecord.NO_NUMBER ? null : record.number());
  }

  @Override
  public void drop(long count) {
    dropped += count;
  }

  @Override
  public Place placeOf(StreamRecord record) {
    return Place.of(Parcel.sourceOf(stream)).atLine(record.number());
  }

  long dropped() {
    return dropped;
  }

  SetMultimap<TableName, String> newKeys() {
    return newKeys;
  }

  /** Makes the parcels durable. They count once they are in the state database. */
  List<Parcel> seal(Shelf shelf) throws IOException {
    close();
    List<Parcel> parcels = new ArrayList<>();
    long first = parts.ledger().reserve(files.size());
    for (Map.Entry<Label, LinesFile> file : files.entrySet()) {
      Parcel parcel =
          new Parcel(
              first + parcels.size(),
              stream,
              file.getKey().table,
              file.getKey().holds == Parcel.Holds.ROWS && changed.contains(file.getKey().table)
                  ? Parcel.Holds.CHANGES
                  : file.getKey().holds,
              file.getKey().newColumns,
              file.getValue().count());
      Disk.sync(Files.move(file.getValue().path(), fileOf(parcel, folder)));
      parcels.add(parcel);
    }
    Disk.sync(folder);
    for (Parcel parcel : parcels) {
      shelf.put(fileOf(parcel, folder));
    }
    return parcels;
  }

  @Override
  public void close() throws IOException {
    try (Closer all = Closer.create()) {
      files.values().forEach(all::register);
    }
  }
}
