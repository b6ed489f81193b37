package io.firn.core.project;

import static java.util.Objects.requireNonNullElse;

import io.firn.core.Choice;
import io.firn.core.TableName;
import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import io.firn.core.settings.JsonText;
import io.firn.core.settings.Setting;
import io.firn.core.settings.Span;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Starts a job, a workflow or a topic for each file, event, commit or time. */
public record RuleDefinition(
    @Setting("The files to watch for, such as landing/raw/**.") @Nullable StorePath files,
    @Setting("An EventBridge pattern, or a JSON file that holds one.") @Nullable JsonText pattern,
    @Setting("cron(...), rate(...), or five fields of cron.") @Nullable String schedule,
    @Setting("The table whose commits start it.") @Nullable TableName table,
    @Setting("The job, workflow, stream or topic to start.") String start,
    @Setting("JSON to start it with, in place of the event.") @Nullable JsonText input,
    @Setting("Start it with several events at once.") @Nullable Batching batch,
    @Setting("The schedule's time zone. Default: UTC.") @Nullable ZoneId zone,
    @Setting("Which of the times missed while down or paused still start it. Default: latest.")
        @Nullable OnMissed onMissed,
    @Setting(
            "How long a file that is written in place must be still before it counts. Default: 2s.")
        @Nullable Span settle,
    @Setting(
            "Wait for a marker instead: a suffix to the file's name, such as .done, or a name in"
                + " its folder, such as _SUCCESS.")
        @Nullable String doneMarker) {

  /** A batch goes when it is full, or when its window is over. */
  public record Batching(
      @Setting(value = "The most events in a batch.", otherwise = "100") Integer size,
      @Setting(value = "How long the first event waits for more.", otherwise = "15m") Span window) {
    private static final int MAX_SIZE = 10_000;

    public Batching {
      if (size < 1 || size > MAX_SIZE) {
        throw new BadText(
            "a batch cannot have " + size + " events", "give a 'size' from 1 to " + MAX_SIZE);
      }
    }
  }

  /** What becomes of a schedule's times that have passed. */
  public enum OnMissed implements Choice {
    LATEST,
    ALL,
    SKIP
  }

  public RuleDefinition {
    if (Stream.of(files, pattern, schedule, table).filter(Objects::nonNull).count() != 1) {
      throw new BadText(
          "a rule needs one thing to go by",
          "give it exactly one of 'files', 'pattern', 'schedule' and 'table'");
    }
    if (schedule == null && (zone != null || onMissed != null)) {
      throw new BadText("'zone' and 'on-missed' are for a schedule", "remove them");
    }
    if (files == null && pattern == null && (settle != null || doneMarker != null)) {
      throw new BadText("'settle' and 'done-marker' are for files", "remove them");
    }
    if (doneMarker != null && !doneMarker.matches("[^/*?\\x00]+")) {
      throw new BadText(
          Words.quote(doneMarker) + " is not a marker",
          "write a suffix such as .done, or a name such as _SUCCESS");
    }
  }

  public Span stillFor() {
    return requireNonNullElse(settle, new Span(2, "s"));
  }

  public boolean goesBySameAs(RuleDefinition other) {
    return Arrays.asList(files, pattern, schedule, zone, table)
        .equals(Arrays.asList(other.files, other.pattern, other.schedule, other.zone, other.table));
  }

  /** Whether one marker makes all the files of a folder ready. */
  public boolean marksFolders() {
    return doneMarker != null && !doneMarker.startsWith(".");
  }

  /** What it goes by, in words. */
  public String describe() {
    return files != null
        ? files.toString()
        : table != null
            ? "each commit to " + table
            : schedule != null
                ? schedule + " in " + requireNonNullElse(zone, "UTC")
                : "its pattern";
  }
}
