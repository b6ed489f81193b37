package io.firn.workflow.run;

/** Carries a failure of a run up to where it can be caught. */
public final class FailureException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String error;

  public FailureException(String error, String cause) {
    super(cause, null, false, false);
    this.error = error;
  }

  public Failure failure() {
    return new Failure(error, getMessage());
  }
}
