package io.firn.jobs;

import io.firn.core.error.Problem;
import io.firn.ingest.ledger.Ledger;
import io.firn.ingest.watch.Arrivals;
import io.firn.ingest.watch.RuleWatcher;
import io.firn.lake.Lake;
import io.firn.lake.LakeTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.jspecify.annotations.Nullable;

/** Gathers the status from the ledger, the catalog and the watchers. */
record StatusReport(Lake lake, Ledger ledger, Arrivals arrivals) {
  Status of(List<LiveRule> rules, @Nullable Watchers watchers) {

    return new Status(
        watchers != null,
        rules.stream().map(rule -> rule(rule, watchers)).toList(),
        lake.names().stream()
            .flatMap(name -> lake.find(name).stream())
            .map(StatusReport::table)
            .toList(),
        ledger.unresolved().stream().filter(load -> Files.exists(Path.of(load.source()))).toList(),
        backlogs(rules));
  }

  List<Status.Backlog> backlogs(List<LiveRule> rules) {
    return rules.stream().flatMap(rule -> rule.backlog(arrivals).stream()).toList();
  }

  private Status.Rule rule(LiveRule rule, @Nullable Watchers watchers) {
    Optional<RuleWatcher> watcher =
        Optional.ofNullable(watchers).flatMap(all -> all.of(rule.name()));
    Problem trouble = watcher.flatMap(RuleWatcher::trouble).orElse(null);
    List<Status.Waiting> waiting = new ArrayList<>();
    if (watcher.isPresent()) {
      watcher
          .get()
          .waiting()
          .forEach((file, reason) -> waiting.add(new Status.Waiting(file.toString(), reason)));
    } else {
      try {
        Map<Path, String> seen = arrivals.seenBy(rule.name());
        rule.inbox()
            .list()
            .forEach(
                (file, stamp) -> {
                  if (!stamp.text().equals(seen.get(file))) {
                    waiting.add(
                        new Status.Waiting(
                            file.toString(), "no server is watching; start one with 'firn serve'"));
                  }
                });
      } catch (IOException e) {
        trouble = Problem.of(e).get(0);
      }
    }
    return new Status.Rule(
        rule.name(), rule.inbox().glob().toString(), rule.job().into(), waiting, trouble);
  }

  private static Status.Table table(LakeTable table) {
    Map<String, String> summary = table.snapshot().map(Snapshot::summary).orElse(Map.of());
    long rows =
        Long.parseLong(summary.getOrDefault(SnapshotSummary.TOTAL_RECORDS_PROP, "0"))
            - Long.parseLong(summary.getOrDefault(SnapshotSummary.TOTAL_POS_DELETES_PROP, "0"));
    return new Status.Table(
        table.name(), rows, table.snapshot().map(Snapshot::timestampMillis).orElse(null));
  }
}
