package io.firn.engine;

import static java.util.Objects.requireNonNullElse;

import io.firn.core.error.Code;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.sql.tree.DuckDbText;
import java.nio.file.Path;
import java.sql.SQLException;

/** A statement failed in DuckDB, or on a row in Spark. */
public final class EngineException extends RuntimeException {
  private static final long serialVersionUID = 1;

  EngineException(SQLException cause) {
    super(cause.getMessage(), cause);
  }

  EngineException(String message) {
    super(message);
  }

  /** Whether the machine failed, rather than the input. */
  public boolean isOutOfResources() {
    return summary()
        .matches(
            "(?i).*(out of memory|could not write|no space left|too many open files|quota"
                + " exceeded).*");
  }

  public boolean isOutOfMemory() {
    return summary().startsWith("Out of Memory Error");
  }

  boolean isOutOfSpill() {
    return isOutOfMemory()
        && requireNonNullElse(getMessage(), "").contains("max_temp_directory_size");
  }

  public boolean mentions(Path file) {
    return requireNonNullElse(getMessage(), "").contains(file.toString());
  }

  /** DuckDB's first line. The rest quotes SQL and settings that the user never wrote. */
  public String summary() {
    return DuckDbText.unmarked(requireNonNullElse(getMessage(), ""))
        .lines()
        .findFirst()
        .orElse("")
        .replaceFirst("(?i)[.,]? *(Use|Set|Please) .*\\bSET\\b.*", "")
        .replaceFirst("^INTERNAL Error: .* not marked as fallible .*? Error: ", "")
        .replaceFirst("^(Invalid Input|Conversion|Out of Range) Error: ", "");
  }

  public Problem at(Place place, Code code, String fix) {
    return isOutOfResources()
        ? new Problem(
            Code.IO_FAILED, place, summary(), "free some memory or disk space, and try again")
        : new Problem(code, place, summary(), fix);
  }
}
