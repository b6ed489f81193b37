package io.firn.ingest.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import io.firn.core.Progress;
import io.firn.core.TableName;
import io.firn.core.project.StreamDefinition;
import io.firn.ingest.ledger.BatchSums;
import io.firn.ingest.ledger.Ledger;
import io.firn.ingest.ledger.Load;
import io.firn.ingest.ledger.Parcel;
import io.firn.ingest.write.Rejects;
import io.firn.lake.LakeTable;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Puts the records that a stream rejected just as they came through that stream again. */
record Resender(Streamer streamer, Streamer.Parts parts) {
  /** Takes those among a table's rejects, and gives their count by stream. */
  Multiset<String> resend(TableName table, Progress progress) {
    parts.loader().catchUp();
    Multiset<String> counts = HashMultiset.create();
    parts
        .loading()
        .lake()
        .find(table.rejects())
        .ifPresent(rejects -> resend(rejects, counts, progress));
    return counts;
  }

  private void resend(LakeTable rejects, Multiset<String> counts, Progress progress) {
    Ledger ledger = parts.loading().ledger();
    Set<String> summed = new HashSet<>();
    for (Load load : ledger.loadedInto(rejects)) {
      String first = load.origin().job();
      if (first == null
          || !BatchSums.batchSource(load).equals(Parcel.sourceOf(first, Parcel.Holds.RETURNS))) {
        continue;
      }
      String stream = successorOf(first, rejects.name()).orElse(null);
      if (stream == null) {
        continue;
      }
      // The puts' keys make it harmless to stop before the rows are out.
      if (hasOwnLoad(load.id())) {
        counts.add(stream, put(rejects.name(), load.id(), stream));
        parts.loader().undo(load.id(), progress);
      } else if (summed.add(first)) {
        Set<Long> batches = summedBatches(rejects, BatchSums.batchSource(load));
        batches.forEach(id -> counts.add(stream, put(rejects.name(), id, stream)));
        if (!batches.isEmpty()) {
          parts.loader().removeSummed(rejects.name(), batches, progress);
        }
      }
    }
  }

  /** Another Firn's batches can be among the rejects, and are in no sum of this one's. */
  private Set<Long> summedBatches(LakeTable rejects, String source) {
    Set<Long> batches = new LinkedHashSet<>();
    query(
        "SELECT DISTINCT _load",
        rejects.name(),
        "source = '" + source.replace("'", "''") + "' ORDER BY 1",
        row -> batches.add(row.get(0).asLong()));
    batches.removeIf(
        id -> hasOwnLoad(id) || parts.loading().ledger().rejecting(id, source, rejects).isEmpty());
    return batches;
  }

  private boolean hasOwnLoad(long batch) {
    return parts.loading().ledger().find(batch).filter(load -> !BatchSums.isSum(load)).isPresent();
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

  /** A stream that has gone is followed by the only one that now has its rejects' table. */
  private Optional<String> successorOf(String stream, TableName rejects) {
    Map<String, StreamDefinition> streams = parts.definitions().get();
    Set<String> heirs =
        Maps.filterValues(streams, each -> each.into().get(0).rejects().equals(rejects)).keySet();
    return streams.containsKey(stream)
        ? Optional.of(stream)
        : heirs.stream().filter(unused -> heirs.size() == 1).findAny();
  }
}
