package io.firn.ingest.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.firn.core.Progress;
import io.firn.core.TableName;
import io.firn.ingest.ledger.BatchSums;
import io.firn.ingest.ledger.Load;
import io.firn.ingest.ledger.Parcel;
import io.firn.ingest.write.Rejects;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Puts the records that a stream rejected just as they came through that stream again. */
record Resender(Streamer streamer, Streamer.Parts parts) {
  /** Takes those among a table's rejects, and gives their count by stream. */
  Multiset<String> resend(TableName table, Progress progress) {
    parts.loader().catchUp();
    TableName rejects = table.rejects();
    Multiset<String> counts = HashMultiset.create();
    Set<String> streams = new LinkedHashSet<>();
    for (Load load :
        parts
            .loading()
            .lake()
            .find(rejects)
            .map(parts.loading().ledger()::loadedInto)
            .orElse(List.of())) {
      String stream = load.origin().job();
      if (stream != null
          && BatchSums.batchSource(load).equals(Parcel.sourceOf(stream, Parcel.Holds.RETURNS))
          && parts.definitions().get().containsKey(stream)) {
        if (BatchSums.isSum(load) && streams.add(stream)) {
          resendSummed(rejects, stream, counts, progress);
        } else if (!isSummed(load.id())) {
          // The puts' keys make it harmless to stop before the load is out.
          counts.add(stream, put(rejects, load.id(), stream));
          parts.loader().undo(load.id(), progress);
        }
      }
    }
    return counts;
  }

  private void resendSummed(
      TableName rejects, String stream, Multiset<String> counts, Progress progress) {
    Set<Long> batches = new LinkedHashSet<>();
    query(
        "SELECT DISTINCT _load",
        rejects,
        "source = '%s' AND _load IS NOT NULL ORDER BY 1"
            .formatted(Parcel.sourceOf(stream, Parcel.Holds.RETURNS).replace("'", "''")),
        row -> batches.add(row.get(0).asLong()));
    batches.removeIf(id -> !isSummed(id));
    batches.forEach(id -> counts.add(stream, put(rejects, id, stream)));
    if (!batches.isEmpty()) {
      parts.loader().removeSummed(rejects, batches, progress);
    }
  }

  private boolean isSummed(long batch) {
    return parts.loading().ledger().find(batch).map(BatchSums::isSum).orElse(true);
  }

  private void query(
      String select, TableName table, String condition, Consumer<List<JsonNode>> rows) {
    parts
        .loading()
        .workshop()
        .queries()
        .run(
            "%s FROM \"%s\".\"%s\" WHERE %s"
                .formatted(select, table.database(), table.table(), condition),
            rows::accept);
  }

  private int put(TableName rejects, long load, String stream) {
    List<byte[]> records = new ArrayList<>();
    AtomicLong bytes = new AtomicLong();
    AtomicInteger sent = new AtomicInteger();
    Runnable send =
        () -> {
          sent.addAndGet(
              streamer
                  .putKeyed(
                      stream,
                      records,
                      StreamBook.LASTING_KEY + "load " + load + " " + sent.get() + " ")
                  .records());
          records.clear();
          bytes.set(0);
        };
    query(
        "SELECT original, reason",
        rejects,
        "_load = " + load + " ORDER BY line, 1, 2",
        row -> {
          String original = row.get(0).asText();
          records.add(
              row.get(1).asText().endsWith(Rejects.AS_BASE64)
                  ? Base64.getDecoder().decode(original)
                  : original.getBytes(UTF_8));
          if (bytes.addAndGet(original.length() + 1) >= FileFeed.PUT_BYTES) {
            send.run();
          }
        });
    send.run();
    return sent.get();
  }
}
