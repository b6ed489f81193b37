package io.firn.ingest.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.firn.core.Progress;
import io.firn.core.TableName;
import io.firn.ingest.ledger.Load;
import io.firn.ingest.ledger.Parcel;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Puts the records that a stream rejected just as they came through that stream again. */
record Resender(Streamer streamer, Streamer.Parts parts) {
  /** Gives how many there were among a table's rejects. */
  long resend(TableName table, Progress progress) {
    parts.loader().catchUp();
    List<Load> loads =
        parts
            .loading()
            .lake()
            .find(table.rejects())
            .map(parts.loading().ledger()::loadedInto)
            .orElse(List.of());
    Set<String> streams = new HashSet<>();
    long count = 0;
    for (Load load : loads) {
      String stream = load.origin().job();
      if (stream != null
          && load.source().equals(Parcel.sourceOf(stream, Parcel.Holds.RETURNS))
          && parts.definitions().get().containsKey(stream)) {
        // The key makes it harmless to stop between these two steps.
        count +=
            streamer
                .putKeyed(
                    stream, recordsOf(load), StreamBook.LASTING_KEY + "load " + load.id() + " ")
                .records();
        parts.loader().undo(load.id(), progress);
        streams.add(stream);
      }
    }
    streams.stream().filter(stream -> !streamer.status(stream).paused()).forEach(streamer::flush);
    return count;
  }

  private List<byte[]> recordsOf(Load load) {
    List<byte[]> records = new ArrayList<>();
    parts
        .loading()
        .workshop()
        .queries()
        .run(
            "SELECT original, reason FROM \"%s\".\"%s\" WHERE _load = %s ORDER BY line"
                .formatted(load.table().database(), load.table().table(), load.id()),
            row ->
                records.add(
                    row.get(1).asText().endsWith(Packing.AS_BASE64)
                        ? Base64.getDecoder().decode(row.get(0).asText())
                        : row.get(0).asText().getBytes(UTF_8)));
    return records;
  }
}
