package io.firn.jobs.unload;

import static io.firn.core.type.Scalar.BIGINT;
import static io.firn.core.type.Scalar.BINARY;
import static io.firn.core.type.Scalar.BOOLEAN;
import static io.firn.core.type.Scalar.DATE;
import static io.firn.core.type.Scalar.DOUBLE;
import static io.firn.core.type.Scalar.STRING;
import static io.firn.core.type.Scalar.TIMESTAMP;
import static io.firn.core.type.Scalar.TIMESTAMPTZ;
import static io.firn.core.type.Scalar.UNKNOWN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import io.firn.core.error.BadText;
import io.firn.core.error.Code;
import io.firn.core.state.Home;
import io.firn.core.type.DataType;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteLimits;
import org.sqlite.SQLiteOpenMode;
import org.sqlite.core.CoreStatement;

/**
 * A file of SQLite's.
 *
 * @param folder where a relative path starts
 */
record SqliteDialect(Home home, Path folder) implements Dialect {
  static final String PREFIX = "jdbc:sqlite:";

  private static final int BUSY_MILLIS = 5_000;
  private static final Pattern DECIMAL =
      Pattern.compile(
          "(?:dec|decimal|numeric|number) *(?:\\( *([0-9]{1,4}) *(?:, *([0-9]{1,4}) *)?\\))?");
  private static final DateTimeFormatter TIME =
      new DateTimeFormatterBuilder()
          .appendPattern("uuuu-MM-dd HH:mm:ss")
          .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
          .toFormatter(Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  @Override
  public Connection connect(String url, Properties login, boolean readOnly)
      throws SQLException, IOException {
    SQLiteConfig settings = new SQLiteConfig();
    settings.setReadOnly(readOnly);
    settings.resetOpenMode(SQLiteOpenMode.CREATE);
    settings.setBusyTimeout(BUSY_MILLIS);
    settings.setGetGeneratedKeys(false);
    SQLiteConnection connection =
        (SQLiteConnection) settings.createConnection(PREFIX + file(url).toUri().toASCIIString());
    // ATTACH and VACUUM INTO would reach any other file.
    connection.setLimit(SQLiteLimits.SQLITE_LIMIT_ATTACHED, 0);
    return connection;
  }

  private Path file(String url) throws IOException {
    String written = url.substring(PREFIX.length());
    if (written.startsWith(":") || written.contains("?") || written.contains("\0")) {
      throw new BadText(
          "a SQLite connection takes the path of a file, and no options", "write jdbc:sqlite:FILE");
    }
    Path file =
        folder
            .resolve(
                written.startsWith("file:")
                    ? URLDecoder.decode(
                        written.substring("file:".length()).replace("+", "%2B"), UTF_8)
                    : written)
            .normalize();
    if (!Files.isRegularFile(file)) {
      throw new BadText(
          "there is no SQLite database at " + file,
          "correct the path; a relative one starts at " + folder);
    }
    if (Files.exists(home.stateDatabase()) && Files.isSameFile(file, home.stateDatabase())) {
      throw new BadText(
          file + " is Firn's own state database",
          "name another; 'firn sql' can read the tables of the database 'firn'");
    }
    return file;
  }

  @Override
  public SourceColumn column(
      PreparedStatement statement, ResultSetMetaData result, int index, Wanted wanted)
      throws SQLException {
    // Where none is declared, the driver's metadata makes one up from the first row.
    String declared =
        statement
            .unwrap(CoreStatement.class)
            .pointer
            .safeRun((db, at) -> db.column_decltype(at, index - 1));
    return new SqliteColumn(
        index,
        wanted.or(typeOf(Ascii.toLowerCase(Strings.nullToEmpty(declared)), wanted)),
        wanted.given() != null);
  }

  /** SQLite's own rules of affinity, and then the names that it has no rule for. */
  private static DataType typeOf(String declared, Wanted wanted) {
    Matcher decimal = DECIMAL.matcher(declared);
    if (decimal.matches()) {
      return wanted.decimal(
          Integer.parseInt(requireNonNullElse(decimal.group(1), "0")),
          Integer.parseInt(requireNonNullElse(decimal.group(2), "0")));
    }
    return Stream.<Map.Entry<String, DataType>>of(
            Map.entry(".*(char|clob|text).*|json|uuid|time|interval", STRING),
            Map.entry(".*int(eger|[248])?\\b.*", BIGINT),
            Map.entry(".*blob.*", BINARY),
            Map.entry(".*(real|floa|doub).*", DOUBLE),
            Map.entry("bool(ean)?", BOOLEAN),
            Map.entry("date", DATE),
            Map.entry("timestamptz|timestamp.* with time zone", TIMESTAMPTZ),
            Map.entry("(datetime|timestamp).*", TIMESTAMP))
        .filter(rule -> declared.matches(rule.getKey()))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(UNKNOWN);
  }

  /** Times are written as SQLite's own functions write them. */
  @Override
  public void bind(PreparedStatement statement, int index, @Nullable Object value)
      throws SQLException {
    if (value instanceof BigDecimal number) {
      if (number.scale() == 0 && number.unscaledValue().bitLength() < Long.SIZE) {
        statement.setLong(index, number.longValue());
      } else {
        statement.setDouble(index, number.doubleValue());
      }
    } else {
      statement.setObject(
          index,
          value instanceof OffsetDateTime time
              ? TIME.format(time)
              : value instanceof Temporal ? value.toString() : value);
    }
  }

  @Override
  public String bytewise() {
    return "COLLATE BINARY";
  }

  /** Times are text in several forms. SQLite reads most of them, to the millisecond. */
  @Override
  public String notBefore(String column, Position from) {
    return from.isTime()
        ? "NOT coalesce(typeof(%s) = 'text' AND julianday(%1$s) < julianday(?) - 1e-7, FALSE)"
            .formatted(column)
        : Dialect.super.notBefore(column, from);
  }

  @Override
  public Code codeOf(SQLException failure) {
    return switch (SQLiteErrorCode.getErrorCode(failure.getErrorCode())) {
      case SQLITE_BUSY, SQLITE_LOCKED -> Code.SERVER_UNAVAILABLE;
      case SQLITE_IOERR, SQLITE_FULL, SQLITE_CANTOPEN -> Code.IO_FAILED;
      case SQLITE_NOTADB, SQLITE_CORRUPT -> Code.BAD_FILE;
      case SQLITE_ERROR -> Code.BAD_SQL;
      default -> Code.QUERY_FAILED;
    };
  }
}
