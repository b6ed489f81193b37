package io.firn.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.firn.core.error.Words;
import io.firn.core.project.Plan;
import io.firn.engine.QueryStats;
import io.firn.ingest.Receipt;
import io.firn.ingest.ledger.Load;
import io.firn.ingest.ledger.Outcome;
import io.firn.jobs.Status;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Results in words. */
final class Reports {
  /** Past this many, files are counted and not listed. */
  private static final int FILES_LISTED = 10;

  private Reports() {}

  static List<String> receipt(Receipt receipt) {
    List<String> lines = new ArrayList<>();
    if (receipt.created() != null) {
      lines.add(
          "Created "
              + receipt.table()
              + " ("
              + receipt.created().stream()
                  .map(column -> column.name() + " " + column.type())
                  .collect(joining(", "))
              + ")");
    }
    lines.add(summary(receipt));
    lines.addAll(notes(receipt));
    lines.addAll(
        firstOf(
            receipt.loads().stream()
                .sorted(Comparator.comparing(load -> load.problem() == null))
                .map(load -> "  " + load(load))
                .toList()));
    return lines;
  }

  static List<String> dryRun(Receipt receipt) {
    return Stream.concat(
            Stream.of(
                "Dry run, nothing was committed. "
                    + summary(receipt).replaceFirst("^Loaded", "Would load")),
            notes(receipt).stream())
        .toList();
  }

  static List<String> notes(Receipt receipt) {
    return firstOf(receipt.notes().stream().map(note -> "  " + note).toList());
  }

  static String summary(Receipt receipt) {
    List<String> parts = new ArrayList<>();
    parts.add(
        "Loaded "
            + Words.count(receipt.rows(), "row")
            + " from "
            + Words.count(receipt.files(), "file")
            + " into "
            + receipt.table()
            + " in "
            + seconds(receipt.millis())
            + (receipt.snapshot() == null ? "" : ", snapshot " + receipt.snapshot()));
    if (receipt.rejectedRows() > 0) {
      parts.add(
          Words.count(receipt.rejectedRows(), "row")
              + " rejected into "
              + receipt.table().rejects());
    }
    if (receipt.paddedRows() > 0) {
      parts.add(
          Words.count(receipt.paddedRows(), "short row")
              + " had missing trailing fields, now null");
    }
    for (Outcome outcome : List.of(Outcome.SKIPPED, Outcome.HELD, Outcome.FAILED)) {
      long count = receipt.loads().stream().filter(load -> load.outcome() == outcome).count();
      if (count > 0) {
        parts.add(Words.count(count, "file") + " " + outcome.word());
      }
    }
    return String.join("; ", parts) + ".";
  }

  private static String load(Load load) {
    String what =
        switch (load.outcome()) {
          case LOADED ->
              Words.count(load.rows().loaded(), "row")
                  + (load.rows().rejected() == 0 ? "" : ", " + load.rows().rejected() + " rejected")
                  + (load.replaces() == null ? "" : ", in place of load " + load.replaces());
          case SKIPPED -> "skipped, already loaded";
          default -> load.outcome().word();
        };
    return "load " + load.id() + ": " + load.source() + ": " + what;
  }

  static List<String> plan(Plan plan) {
    List<String> lines = new ArrayList<>();
    for (Plan.Change change : plan.changes()) {
      lines.add(change.action().sign() + " " + change.kind().word() + " " + change.name());
      change
          .details()
          .forEach(
              detail ->
                  lines.add(
                      "    "
                          + detail.action().sign()
                          + " "
                          + detail.text()
                          + (detail.loses() == null
                              ? ""
                              : "  (loses data; needs --allow-loss "
                                  + Words.shellWord(detail.loses())
                                  + ")")));
    }
    lines.add(
        plan.changes().isEmpty()
            ? "No changes."
            : "Plan: " + Words.count(plan.changes().size(), "change") + ".");
    return lines;
  }

  static List<String> backlogs(List<Status.Backlog> backlogs) {
    return backlogs.stream()
        .flatMap(
            backlog ->
                Stream.of(
                    "Rule "
                        + backlog.rule()
                        + " leaves alone "
                        + Words.count(backlog.files(), "file")
                        + " from before it, such as "
                        + backlog.example()
                        + ". To load what is there:",
                    "  " + backlog.command()))
        .toList();
  }

  static List<String> status(Status status) {
    List<String> lines = new ArrayList<>();
    lines.add(
        status.serving()
            ? "The server is running."
            : "No server is running, so arriving files wait.");
    for (Status.Table table : status.tables()) {
      lines.add(
          "Table "
              + table.name()
              + ": "
              + Words.count(table.rows(), "row")
              + (table.committedAtMillis() == null
                  ? ""
                  : ", last changed "
                      + Instant.ofEpochMilli(table.committedAtMillis())
                          .truncatedTo(ChronoUnit.SECONDS)));
    }
    for (Status.Rule rule : status.rules()) {
      lines.add(
          "Rule "
              + rule.name()
              + ": "
              + rule.files()
              + " into "
              + rule.table()
              + ", "
              + Words.count(rule.waiting().size(), "file")
              + " waiting");
      Stream.ofNullable(rule.trouble())
          .forEach(trouble -> trouble.render().lines().forEach(line -> lines.add("  " + line)));
      lines.addAll(
          firstOf(
              rule.waiting().stream()
                  .map(waiting -> "  " + waiting.file() + ": " + waiting.reason())
                  .toList()));
    }
    lines.addAll(backlogs(status.backlogs()));
    for (Load load : status.unresolved()) {
      lines.add(
          "Load "
              + load.id()
              + " into "
              + load.table()
              + (load.outcome() == Outcome.HELD ? " is held:" : " failed:"));
      requireNonNull(load.problem()).render().lines().forEach(line -> lines.add("  " + line));
    }
    return lines;
  }

  static String cost(QueryStats stats) {
    return Words.count(stats.rows(), "row")
        + " in "
        + seconds(stats.millis())
        + "; "
        + Words.count(stats.filesScanned(), "file")
        + " scanned ("
        + Words.count(stats.bytesScanned(), "byte")
        + "), "
        + stats.filesSkipped()
        + " skipped";
  }

  private static String seconds(long millis) {
    return BigDecimal.valueOf(millis, 3).setScale(2, RoundingMode.UP) + " s";
  }

  private static List<String> firstOf(List<String> lines) {
    return lines.size() <= FILES_LISTED
        ? lines
        : Stream.concat(
                lines.stream().limit(FILES_LISTED),
                Stream.of("  and " + (lines.size() - FILES_LISTED) + " more; --json lists all"))
            .toList();
  }
}
