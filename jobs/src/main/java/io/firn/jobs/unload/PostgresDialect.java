package io.firn.jobs.unload;

import static io.firn.core.type.Scalar.BIGINT;
import static io.firn.core.type.Scalar.BINARY;
import static io.firn.core.type.Scalar.BOOLEAN;
import static io.firn.core.type.Scalar.DATE;
import static io.firn.core.type.Scalar.DOUBLE;
import static io.firn.core.type.Scalar.FLOAT;
import static io.firn.core.type.Scalar.INT;
import static io.firn.core.type.Scalar.STRING;
import static io.firn.core.type.Scalar.TIMESTAMP;
import static io.firn.core.type.Scalar.TIMESTAMPTZ;
import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import io.firn.core.error.BadText;
import io.firn.core.error.Code;
import io.firn.core.type.ArrayType;
import io.firn.core.type.DataType;
import io.firn.core.type.DecimalType;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.HexFormat;
import java.util.Map;
import java.util.Properties;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.PGConnection;

/**
 * PostgreSQL, and servers such as Redshift that speak its protocol. Of those it asks only for plain
 * statements and text.
 */
final class PostgresDialect implements Dialect {
  /** The driver's warnings quote URLs, passwords and all. A logger that nobody holds is reset. */
  private static final Logger DRIVER_LOG = Logger.getLogger("org.postgresql");

  private static final int SCALE_BITS = 11;

  private boolean isItself;
  private int moneyScale = 2;

  @Override
  public Connection connect(String url, Properties login, boolean readOnly) throws SQLException {
    DRIVER_LOG.setLevel(Level.OFF);
    Properties settings = new Properties();
    settings.putAll(login);
    settings.putAll(
        Map.of(
            "ApplicationName",
            "firn",
            "binaryTransfer",
            "false",
            "prepareThreshold",
            "0",
            "tcpKeepAlive",
            "true",
            "loginTimeout",
            "60"));
    if (Driver.parseURL(url, settings) == null) {
      throw new BadText(
          "'jdbc' does not give a URL that PostgreSQL's driver can read",
          "write jdbc:postgresql://HOST:5432/DATABASE, and give 'user' and 'password' beside it");
    }
    Connection connection = new Driver().connect(url, settings);
    try {
      settle(connection);
      connection.setReadOnly(readOnly);
      return connection;
    } catch (SQLException | RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  /** Makes values print the same whatever the JVM's zone and the server's settings. */
  private void settle(Connection connection) throws SQLException {
    try (java.sql.Statement statement = connection.createStatement()) {
      statement.execute("SET timezone TO 'UTC'; SET extra_float_digits TO 2");
      String version = only(statement, "SELECT version()");
      isItself =
          version.startsWith("PostgreSQL ")
              && !version.contains("Redshift")
              && connection.getMetaData().getDatabaseMajorVersion() >= 10;
      if (isItself) {
        statement.execute(
            "SET extra_float_digits TO 3; SET bytea_output TO hex; SET intervalstyle TO postgres");
        moneyScale = Integer.parseInt(only(statement, "SELECT scale(1::money::numeric)"));
      }
    }
  }

  private static String only(java.sql.Statement statement, String query) throws SQLException {
    try (ResultSet row = statement.executeQuery(query)) {
      row.next();
      return row.getString(1);
    }
  }

  /** Whether the server has {@code COPY TO STDOUT}. */
  boolean canCopy() {
    return isItself;
  }

  @Override
  public SourceColumn column(
      PreparedStatement statement, ResultSetMetaData result, int index, Wanted wanted)
      throws SQLException {
    String name = result.getColumnTypeName(index);
    // A negative scale comes without its sign.
    int scale =
        result.getScale(index) << (Integer.SIZE - SCALE_BITS) >> (Integer.SIZE - SCALE_BITS);
    int precision = result.getPrecision(index);
    DataType number = wanted.decimal(precision, scale);
    boolean isArray = result.getColumnType(index) == Types.ARRAY && !name.equals("_box");
    DataType own =
        isArray ? new ArrayType(typeOf(name.substring(1), number)) : typeOf(name, number);
    DataType type = wanted.or(own);
    if (type == BINARY) {
      return printed(type, row -> SourceColumn.base64(row.getBytes(index)));
    }
    if (isArray && type.isNested()) {
      return printed(
          type,
          row -> PostgresArrays.toJson(row.getString(index), element -> element(name, element)));
    }
    if (own == BINARY) {
      return printed(type, row -> row.getString(index));
    }
    if (name.equals("money") && type != STRING) {
      return printed(type, row -> money(row.getString(index)));
    }
    // The engine would round a number that has more places than its type.
    boolean isMisread =
        own instanceof DecimalType decimal && (precision == 0 || scale > decimal.scale());
    return new SourceColumn.Strict(
        type,
        row -> row.getString(index),
        type.equals(own) && !isMisread ? SourceColumn.Form.CANONICAL : SourceColumn.Form.VERBATIM,
        orderOf(name));
  }

  private static SourceColumn printed(DataType type, SourceColumn.Printer printer) {
    return new SourceColumn.Strict(type, printer, SourceColumn.Form.PRINTED, null);
  }

  /** A domain comes as its base type. What Athena has no type for keeps its text. */
  private DataType typeOf(String name, DataType number) {
    return switch (name) {
      case "bool" -> BOOLEAN;
      case "int2", "int4", "smallserial", "serial" -> INT;
      case "int8", "bigserial", "oid" -> BIGINT;
      case "float4" -> FLOAT;
      case "float8" -> DOUBLE;
      case "numeric" -> number;
      case "money" -> new DecimalType(19, moneyScale);
      case "date" -> DATE;
      case "timestamp" -> TIMESTAMP;
      case "timestamptz" -> TIMESTAMPTZ;
      case "bytea" -> BINARY;
      default -> STRING;
    };
  }

  private static Position.@Nullable Order orderOf(String name) {
    return switch (name) {
      case "int2", "int4", "int8", "smallserial", "serial", "bigserial", "numeric" ->
          Position.Order.NUMBER;
      case "date" -> Position.Order.DATE;
      case "timestamp" -> Position.Order.TIMESTAMP;
      case "timestamptz" -> Position.Order.INSTANT;
      case "uuid" -> Position.Order.UUID;
      case "text", "varchar" -> Position.Order.TEXT;
      default -> null;
    };
  }

  private String element(String arrayName, String text) {
    return requireNonNull(
        switch (arrayName) {
          case "_bytea" -> SourceColumn.base64(HexFormat.of().parseHex(text, 2, text.length()));
          case "_money" -> money(text);
          default -> text;
        });
  }

  /** Its signs and marks follow the server's locale, but it always has all its places. */
  private @Nullable String money(@Nullable String text) {
    if (text == null) {
      return null;
    }
    BigDecimal amount =
        new BigDecimal(CharMatcher.inRange('0', '9').retainFrom(text)).movePointLeft(moneyScale);
    return (CharMatcher.anyOf("-(\u2212").matchesAnyOf(text) ? amount.negate() : amount)
        .toPlainString();
  }

  @Override
  public void bind(PreparedStatement statement, int index, @Nullable Object value)
      throws SQLException {
    if (value == null || value instanceof String) {
      // Like a quoted constant, it takes the type that its place needs.
      statement.setObject(index, value, Types.OTHER);
    } else if (value instanceof BigDecimal number
        && number.scale() == 0
        && number.unscaledValue().bitLength() < Long.SIZE) {
      // An index on whole numbers does not serve a numeric, and nor does date + n take a bigint.
      statement.setObject(
          index,
          number,
          number.unscaledValue().bitLength() < Integer.SIZE ? Types.INTEGER : Types.BIGINT);
    } else {
      statement.setObject(index, value);
    }
  }

  @Override
  public String questionMark() {
    return "??";
  }

  @Override
  public String bytewise() {
    return isItself ? "COLLATE \"C\"" : "";
  }

  /** A statement's own cancel does nothing once its first rows have come. */
  @Override
  public void interrupt(Connection connection, java.sql.Statement statement) throws SQLException {
    connection.unwrap(PGConnection.class).cancelQuery();
  }

  @Override
  public Code codeOf(SQLException failure) {
    String state = Strings.nullToEmpty(failure.getSQLState());
    // The driver's own state for a password that is needed and not given.
    if (state.equals("08004") || state.equals("42501")) {
      return Code.NOT_AUTHORIZED;
    }
    if (state.equals("3D000")) {
      return Code.BAD_DEFINITION;
    }
    return state.matches("53.*|57P.*|55P03")
        ? Code.SERVER_UNAVAILABLE
        : Dialect.super.codeOf(failure);
  }
}
