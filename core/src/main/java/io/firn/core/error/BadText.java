package io.firn.core.error;

import static java.util.Objects.requireNonNull;

/** Thrown by a parser that does not know where its text came from; the caller adds the place. */
public final class BadText extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String fix;

  public BadText(String cause, String fix) {
    super(cause);
    this.fix = fix;
  }

  /** The cause and the fix as one sentence, where there is no place to give. */
  public String sentence() {
    return getMessage() + "; " + fix;
  }

  public String fix() {
    return fix;
  }

  public Problem at(Code code, Place place) {
    return new Problem(code, place, requireNonNull(getMessage()), fix);
  }
}
