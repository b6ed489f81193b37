package io.firn.ingest;

import io.firn.core.error.Code;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.ingest.files.Fingerprint;
import io.firn.ingest.files.Stamp;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A file as it was when it was hashed.
 *
 * @param unreadable why it could not be hashed
 */
record Candidate(
    Arrival arrival, Optional<Stamp> stamp, Fingerprint content, @Nullable Problem unreadable) {
  static Candidate of(Arrival arrival) {
    Optional<Stamp> stamp = Stamp.of(arrival.path());
    try {
      // Opened even if it is empty or gone, so that the system says what is wrong with it.
      Files.newInputStream(arrival.path()).close();
      return new Candidate(
          arrival, stamp, Fingerprint.of(arrival.path(), stamp.map(Stamp::bytes).orElse(0L)), null);
    } catch (IOException | UncheckedIOException e) {
      return new Candidate(arrival, stamp, Fingerprint.NONE, Problem.of(e).get(0));
    }
  }

  String source() {
    return arrival.path().toString();
  }

  boolean startsWith(Fingerprint earlier) {
    try {
      return earlier.bytes() < content.bytes()
          && Fingerprint.of(arrival.path(), earlier.bytes()).equals(earlier);
    } catch (IOException | UncheckedIOException gone) {
      return false;
    }
  }

  /** If the file has changed since, what was read is not what was hashed. */
  Optional<Problem> unsteady() {
    return Stamp.of(arrival.path()).equals(stamp)
        ? Optional.empty()
        : Optional.of(
            new Problem(
                Code.FILE_UNSTEADY,
                Place.of(source()),
                "the file changed while it was being read",
                "load it again once it is whole"));
  }
}
