package io.firn.core.error;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.joining;

import java.util.List;

/** A failure that can be explained: one or more problems, each with place, cause and fix. */
public final class FirnException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final transient List<Problem> problems;

  public FirnException(List<Problem> problems) {
    super(problems.stream().map(Problem::render).collect(joining("\n")));
    checkArgument(!problems.isEmpty(), "a failure needs a problem");
    this.problems = List.copyOf(problems);
  }

  public FirnException(Code code, Place place, String cause, String fix) {
    this(List.of(new Problem(code, place, cause, fix)));
  }

  /** Keeps the underlying failure for {@code --debug}. */
  public FirnException because(Throwable cause) {
    initCause(cause);
    return this;
  }

  public List<Problem> problems() {
    return problems;
  }

  public Problem problem() {
    return problems.get(0);
  }
}
