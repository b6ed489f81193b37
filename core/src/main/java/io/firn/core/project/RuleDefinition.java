package io.firn.core.project;

import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import io.firn.core.settings.Setting;
import io.firn.core.settings.Span;
import org.jspecify.annotations.Nullable;

/** Starts a job for each file that arrives. */
public record RuleDefinition(
    @Setting("The files to watch for, such as landing/raw/**.") StorePath files,
    @Setting("The job to start.") String start,
    @Setting(
            value = "How long a file that is written in place must be still before it is loaded.",
            otherwise = "2s")
        Span settle,
    @Setting(
            "Wait for a marker instead: a suffix to the file's name, such as .done, or a name in"
                + " its folder, such as _SUCCESS.")
        @Nullable String doneMarker) {
  public RuleDefinition {
    if (doneMarker != null && !doneMarker.matches("[^/*?\\x00]+")) {
      throw new BadText(
          Words.quote(doneMarker) + " is not a marker",
          "write a suffix such as .done, or a name such as _SUCCESS");
    }
  }
}
