package io.firn.ingest.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.firn.core.ExactJson;
import io.firn.core.TableName;
import io.firn.core.error.BadText;
import io.firn.core.error.Code;
import io.firn.core.error.Problem;
import io.firn.core.error.Words;
import io.firn.core.event.Alert;
import io.firn.core.event.Alerts;
import io.firn.core.project.LoadOptions;
import io.firn.core.project.RowOperation;
import io.firn.core.project.StreamDefinition;
import io.firn.core.settings.Binder;
import io.firn.core.state.Scratch;
import io.firn.core.state.Shelf;
import io.firn.core.state.Statements;
import io.firn.ingest.ledger.Parcel;
import io.firn.ingest.write.Rejects;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A stream's way out. A stretch of its log becomes parcels in one transaction, and each parcel then
 * becomes one load, so a record lands once though transforms and settings may change between tries.
 *
 * @param home whose log it is, as in {@link StreamBook}
 * @param shelf keeps the parcels in {@code folder}
 */
record Delivery(
    String name,
    StreamDefinition stream,
    Streamer.Parts parts,
    Intake intake,
    String home,
    Path folder,
    Shelf shelf) {
  private static final Duration LATE = Duration.ofMinutes(1);
  private static final LoadOptions PLAIN =
      Binder.defaults(LoadOptions.class).with(ExactJson.object().put("on-bad-row", "reject"));

  /** Finishes the batch that was begun, and takes the next one to its tables. */
  void flush() throws IOException {
    deliverParcels();
    long position = position();
    // The last try may have packed, and not have heard so.
    intake.packed(position);
    if (position < intake.end()) {
      Segments.Slice slice = pack(position);
      deliverParcels();
      intake.release(slice.end, slice.lastArrivalMillis);
      tellLag(
          slice.end < intake.end()
              && slice.bytes > 0
              && parts.clock().millis() - slice.lastArrivalMillis
                  > stream.flushEvery().duration().plus(LATE).toMillis());
    } else {
      intake.release(position, parts.clock().millis());
    }
    parts.points().accept(StreamStep.TRIMMED);
  }

  private void tellLag(boolean lags) {
    Alert.About about = Alert.About.of(Alert.Sort.STREAM_LAGGING, Streamer.subject(name, home));
    Instant now = parts.clock().instant();
    if (lags) {
      parts
          .state()
          .write(
              sql ->
                  Alerts.raise(
                      sql,
                      about,
                      "The stream "
                          + name
                          + " is more than a minute behind its 'flush-every'. Its records wait in"
                          + " its log.",
                      now));
    } else {
      parts.clear(about, "The stream " + name + " has caught up.");
    }
  }

  long position() {
    return parts.state().read(sql -> StreamBook.position(sql, name, home));
  }

  private Packing newPacking() throws IOException {
    return new Packing(name, stream.into().get(0).rejects(), folder, parts.loading());
  }

  private Segments.Slice pack(long position) throws IOException {
    try (Packing packing = newPacking()) {
      Pipeline pipeline = new Pipeline(name, stream, parts, packing);
      Segments.Slice slice = intake.read(position, stream.flushSize().bytes(), pipeline::add);
      pipeline.finish();
      if (slice.gone > 0) {
        packing.drop(slice.gone - 1);
        rejectGone(
            packing,
            position + 1,
            Words.count(slice.gone, "record")
                + " of the log, up to number "
                + (position + slice.gone));
      }
      if (slice.lost > 0) {
        packing.drop(slice.lost - 1);
        packing.reject(
            bare(position + slice.gone + 1, new byte[0], false),
            Code.IO_FAILED,
            new BadText(
                "the disk has damaged "
                    + Words.count(slice.lost, "record")
                    + " of the log, up to number "
                    + slice.end,
                "check the disk, and send them again; what is left of them is in "
                    + folder.resolveSibling("*.damaged")));
      }
      List<Parcel> parcels = packing.seal(shelf);
      parts.points().accept(StreamStep.PACKED);
      Instant now = parts.clock().instant();
      parts
          .state()
          .write(
              sql -> {
                StreamBook.advance(
                    sql,
                    name,
                    home,
                    slice,
                    parcels,
                    packing.dropped(),
                    now,
                    parts.keepPutKeys().get());
                intake.packing(sql, slice);
                packing.newKeys().forEach((table, key) -> announce(sql, table, key, now));
              });
      intake.packed(slice.end);
      parts.points().accept(StreamStep.REGISTERED);
      return slice;
    }
  }

  private void rejectGone(Packing packing, long number, String what) {
    packing.reject(
        bare(number, new byte[0], false),
        Code.IO_FAILED,
        new BadText(
            "the home no longer has "
                + what
                + ": the state was restored to a time before their delivery, or their file was"
                + " deleted",
            "send them again"));
  }

  private void announce(Statements sql, TableName table, String key, Instant now) {
    if (Alerts.about(sql, Alert.Sort.NEW_KEY, table + " ").size() < Packing.MOST_NEW_KEYS) {
      Alerts.raise(
          sql,
          Alert.About.of(Alert.Sort.NEW_KEY, table + " " + Words.quote(key)),
          "Records of the stream "
              + name
              + " have the key "
              + Words.quote(key)
              + ", for which there is no column. Its values are kept in "
              + table.extras()
              + ". Add the column, or set the stream's 'new-columns'.",
          now);
    }
  }

  private void deliverParcels() throws IOException {
    Patience patience = new Patience();
    for (List<Parcel> owed = owed(); !owed.isEmpty(); owed = owed()) {
      Parcel parcel = owed.get(0);
      try (Scratch.Folder copies = parts.loading().scratch().newFolder()) {
        deliver(parcel, copies.path(), patience);
      }
      shelf.remove(Packing.fileOf(parcel, folder));
      parts.points().accept(StreamStep.DELIVERED);
    }
    shelf.remove(folder);
  }

  private void deliver(Parcel parcel, Path copies, Patience patience) throws IOException {
    Path file = shelf.fetch(Packing.fileOf(parcel, folder), copies);
    if (Files.notExists(file)) {
      lose(parcel);
      return;
    }
    Optional<Problem> failure =
        switch (parcel.holds()) {
          case ROWS, CHANGES ->
              parts.loader().deliver(parcel, file, stream.loadOptions(parcel.table()), null);
          case REJECTS, RETURNS -> parts.loader().deliver(parcel, file, PLAIN, Rejects.TABLE);
          case EXTRAS -> parts.loader().deliver(parcel, file, PLAIN, Parcel.EXTRAS_TABLE);
        };
    if (failure.isPresent()) {
      split(parcel, file, copies, failure.get(), patience);
    }
  }

  /** Its commit may have landed, unrecorded as yet. */
  private void lose(Parcel parcel) throws IOException {
    parts.loading().ledger().reconcile();
    if (owed().contains(parcel)) {
      try (Packing packing = newPacking()) {
        rejectGone(
            packing,
            StreamRecord.NO_NUMBER,
            Words.count(parcel.rows(), "row") + " on the way to " + parcel.table());
        List<Parcel> notice = packing.seal(shelf);
        parts.state().write(sql -> StreamBook.lose(sql, parcel, home, notice));
      }
    }
  }

  private List<Parcel> owed() {
    return parts.state().read(sql -> Parcel.owedBy(sql, name, home));
  }

  /** Halves a parcel that fails as a whole, until the line that is to blame can be rejected. */
  private void split(Parcel parcel, Path file, Path copies, Problem failure, Patience patience)
      throws IOException {
    if (failure.code().kind() != Code.Kind.DATA || !parcel.holds().isRecords()) {
      throw failure.toException();
    }
    List<String> lines = Files.readAllLines(file);
    List<Parcel> halves = new ArrayList<>();
    for (List<String> half : patience.halves(lines)) {
      halves.addAll(repack(parcel, half));
    }
    // Parcels go in the order of their ids, which must stay the order of the log.
    List<Parcel> later =
        halves.isEmpty()
            ? List.of()
            : owed().stream()
                .filter(
                    other ->
                        other.id() > parcel.id()
                            && other.table().equals(parcel.table())
                            && other.holds().isRecords())
                .toList();
    for (Parcel other : later) {
      halves.addAll(
          repack(other, Files.readAllLines(shelf.fetch(Packing.fileOf(other, folder), copies))));
    }
    if (halves.isEmpty()) {
      boolean isAsPut =
          stream.function() == null
              && stream.select() == null
              && stream.unpack() != StreamDefinition.Unpack.CLOUDWATCH_LOGS;
      try (Packing packing = newPacking()) {
        lines.forEach(
            line ->
                packing.reject(
                    bare(
                        StreamRecord.NO_NUMBER,
                        (isAsPut ? RowOperation.unmarked(line) : line).getBytes(UTF_8),
                        isAsPut),
                    Patience.blame(failure, lines.size())));
        halves.addAll(packing.seal(shelf));
      }
    }
    parts
        .state()
        .write(
            sql -> {
              parcel.remove(sql);
              later.forEach(other -> other.remove(sql));
              halves.forEach(half -> half.add(sql, home));
            });
  }

  private List<Parcel> repack(Parcel parcel, List<String> lines) throws IOException {
    try (Packing packing = newPacking()) {
      lines.forEach(
          line -> packing.addRow(parcel.table(), parcel.newColumns(), line.getBytes(UTF_8)));
      return packing.seal(shelf);
    }
  }

  private StreamRecord bare(long number, byte[] data, boolean isAsPut) {
    return new StreamRecord(number, parts.clock().millis(), data, Routing.Address.NONE, isAsPut);
  }
}
