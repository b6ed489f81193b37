package io.firn.jobs.unload;

import static java.util.stream.Collectors.toMap;

import com.dynatrace.hash4j.hashing.HashStream64;
import com.dynatrace.hash4j.hashing.Hashing;
import com.google.common.base.CharMatcher;
import io.firn.core.error.BadText;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Words;
import io.firn.core.project.RunProperties;
import io.firn.jobs.batch.Attempt;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One run's reading by a cursor. It reads again the rows at the last position and those without
 * one, and tells by their hashes which it has delivered.
 */
final class CursorPass {
  private final Attempt attempt;
  private final Cursor before;
  private final ResultShape shape;
  private final int index;
  private final int[] all;
  private final HashStream64 hasher = Hashing.xxh3_64().hashStream();
  private final List<RowMarks.Claims> earlierAtPosition;
  private final List<RowMarks.Claims> earlierAtNull;
  private final Predicate<@Nullable String[]> wasAtPosition;
  private final Predicate<@Nullable String[]> wasAtNull;
  private final RowMarks atGreatest = new RowMarks();
  private final RowMarks atNull = new RowMarks();
  private @Nullable Position greatest;

  /** Throws {@link BadText} if the result has changed too much. */
  CursorPass(Cursor before, ResultShape shape, Attempt attempt) {
    this.attempt = attempt;
    this.before = before;
    this.shape = shape;
    this.index = shape.require(before.column(), "cursor");
    this.all = IntStream.range(0, shape.names().size()).toArray();
    this.earlierAtPosition = before.atPosition().claims();
    this.earlierAtNull = before.atNull().claims();
    this.wasAtPosition = among(earlierAtPosition, "at the cursor's position");
    this.wasAtNull = among(earlierAtNull, "without a value for the cursor");
  }

  /** A query without the rows that are certainly behind a cursor. */
  static RunProperties.Bound narrow(RunProperties.Bound query, Cursor cursor, Link link)
      throws SQLException {
    Position from = cursor.position();
    if (from == null) {
      return query;
    }
    String quote = link.connection().getMetaData().getIdentifierQuoteString().strip();
    String name = "q." + quote + cursor.column().replace(quote, quote + quote) + quote;
    return new RunProperties.Bound(
        "SELECT * FROM (%s) q WHERE %s"
            .formatted(query.sql(), link.dialect().notBefore(name, from)),
        Stream.concat(query.values().stream(), Stream.of(Optional.of(from.value()))).toList());
  }

  private Predicate<@Nullable String[]> among(List<RowMarks.Claims> delivered, String which) {
    return delivered.stream()
        .map(claims -> among(claims, which))
        .reduce(Predicate::or)
        .orElseThrow();
  }

  /** A column that has been added since is left out of the comparison. */
  private Predicate<@Nullable String[]> among(RowMarks.Claims delivered, String which) {
    int[] columns = delivered.columns.stream().mapToInt(shape::indexOf).toArray();
    Optional<String> change =
        delivered.columns.stream().flatMap(name -> changeOf(name).stream()).findFirst();
    if (change.isEmpty()) {
      return values -> delivered.claim(hash(values, columns));
    }
    String cause = change.get();
    if (!before.purpose().isEmpty()) {
      throw Cursors.outdated(attempt.job(), cause);
    }
    attempt.log().accept(cause + ", so all rows " + which + " count as delivered");
    return values -> true;
  }

  /** What keeps a column's values from being known again, if anything does. */
  private Optional<String> changeOf(String name) {
    int column = shape.indexOf(name);
    if (column < 0) {
      return Optional.of("the query has lost the column " + Words.quote(name));
    }
    return Optional.ofNullable(before.kinds())
        .map(kinds -> kinds.get(name))
        .filter(kind -> !kind.equals(shape.kinds().get(column)))
        .map(kind -> "the column " + Words.quote(name) + " has got another type");
  }

  /**
   * Whether the result's current row, which has these values, is yet to be delivered.
   *
   * @param number the row's, from 1
   */
  boolean isNew(ResultSet row, @Nullable String[] values, long number) throws SQLException {
    String text = values[index];
    if (text == null) {
      atNull.add(hash(values, all));
      return !wasAtNull.test(values);
    }
    try {
      Position position = shape.columns().get(index).position(row, text);
      if (isLetThrough(position)) {
        return false;
      }
      int rank = greatest == null ? 1 : position.compareTo(greatest);
      if (rank > 0) {
        greatest = position;
        atGreatest.clear();
      }
      if (rank >= 0) {
        atGreatest.add(hash(values, all));
      }
      return isBeyond(position) || !wasAtPosition.test(values);
    } catch (BadText e) {
      throw e.at(Code.BAD_VALUE, place().atLine(number)).toException();
    }
  }

  /** Whether a time lies behind the cursor, though SQLite could not tell. */
  private boolean isLetThrough(Position position) {
    Position from = before.position();
    return from != null
        && from.isTime()
        && from.order() == position.order()
        && position.compareTo(from) < 0
        && shape.columns().get(index) instanceof SqliteColumn;
  }

  private boolean isBeyond(Position position) {
    Position from = before.position();
    if (from == null) {
      return true;
    }
    int step = position.compareTo(from);
    if (step < 0
        || (position.order() != from.order()
            && (from.isTime() || shape.columns().get(index) instanceof SourceColumn.Strict))) {
      throw new BadText(
          "the cursor is at "
              + Words.quote(from.text())
              + ", and its column now has values of another type or order, such as "
              + Words.quote(position.text()),
          "cast the column to what it was, or " + Cursors.reset(attempt.job()));
    }
    return step > 0;
  }

  private long hash(@Nullable String[] values, int[] columns) {
    hasher.reset();
    for (int i : columns) {
      String text = values[i];
      // A decimal that is given more places is the same value.
      if (text != null && shape.kinds().get(i).equals(ResultShape.NUMBER) && text.contains(".")) {
        text = CharMatcher.is('.').trimTrailingFrom(CharMatcher.is('0').trimTrailingFrom(text));
      }
      hasher.putNullable(text, (value, sink) -> sink.putString(value));
    }
    return hasher.getAsLong();
  }

  /**
   * The cursor once all rows have been read.
   *
   * @param remembers whether to keep the marks of rows that the query's own conditions may have
   *     hidden
   */
  Cursor after(Map<String, String> purpose, boolean remembers) {
    Position from = before.position();
    boolean hasMoved = greatest != null && (from == null || greatest.compareTo(from) > 0);
    return new Cursor(
        shape.names().get(index),
        greatest == null ? from : greatest,
        purpose,
        IntStream.of(all).boxed().collect(toMap(shape.names()::get, shape.kinds()::get)),
        stored(
            atGreatest,
            remembers && !hasMoved ? earlierAtPosition : List.of(),
            "share the cursor's greatest value"),
        stored(atNull, remembers ? earlierAtNull : List.of(), "have no value for the cursor"),
        attempt.run());
  }

  private RowMarks.Stored stored(RowMarks marks, List<RowMarks.Claims> earlier, String how) {
    if (marks.count() > RowMarks.LIMIT) {
      throw new FirnException(
          Code.OVER_LIMIT,
          place(),
          Words.count(marks.count(), "row")
              + " "
              + how
              + ", and Firn can keep track of "
              + Words.count(RowMarks.LIMIT, "such row"),
          "choose a finer column, such as an id or a timestamp");
    }
    return marks.store(
        shape.names(),
        earlier.stream()
            .filter(claims -> claims.columns.stream().allMatch(name -> shape.indexOf(name) >= 0))
            .toList());
  }

  private Place place() {
    return Place.of("job " + attempt.job()).inColumn(shape.names().get(index));
  }
}
