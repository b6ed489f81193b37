package io.firn.core.project;

import io.firn.core.Choice;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.core.error.Words;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What applying a project would change.
 *
 * @param warnings what would not work as things stand
 */
public record Plan(String project, List<Change> changes, List<String> warnings) {
  /** What happens to a definition or to one of its fields. */
  public enum Action implements Choice {
    CREATE("+"),
    UPDATE("~"),
    DELETE("-");

    private final String sign;

    Action(String sign) {
      this.sign = sign;
    }

    public String sign() {
      return sign;
    }
  }

  /** A change to one definition. */
  public record Change(Action action, Kind kind, String name, List<Detail> details) {}

  /**
   * A change to one field.
   *
   * @param loses the table or column whose data goes, as {@code --allow-loss} names it
   */
  public record Detail(Action action, String text, @Nullable String loses) {
    /** The change from one value of a field to another, if they differ. Null is an absent field. */
    public static Stream<Detail> between(
        String field, @Nullable Object before, @Nullable Object after) {
      if (Objects.equals(before, after)) {
        return Stream.empty();
      }
      if (before == null || after == null) {
        return Stream.of(
            new Detail(
                before == null ? Action.CREATE : Action.DELETE,
                field + ": " + (before == null ? after : before),
                null));
      }
      return Stream.of(new Detail(Action.UPDATE, field + ": " + before + " -> " + after, null));
    }

    public Detail losing(String name) {
      return new Detail(action, text, name);
    }
  }

  /** Refuses a plan that would lose data which the user has not named. */
  public void refuseLossesBut(List<String> allowed) {
    List<Problem> problems =
        losses().stream()
            .filter(name -> allowed.stream().noneMatch(name::equalsIgnoreCase))
            .map(
                name ->
                    new Problem(
                        Code.WOULD_LOSE_DATA,
                        Place.of(name),
                        "applying the project would lose its data",
                        "declare it as it is, or say that it may go: --allow-loss "
                            + Words.shellWord(name)))
            .toList();
    if (!problems.isEmpty()) {
      throw new FirnException(problems);
    }
  }

  /** The tables and columns whose data would go. */
  public List<String> losses() {
    return changes.stream()
        .flatMap(change -> change.details.stream())
        .flatMap(detail -> Stream.ofNullable(detail.loses))
        .distinct()
        .toList();
  }
}
