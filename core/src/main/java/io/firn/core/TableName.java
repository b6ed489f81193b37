package io.firn.core;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A table's name within its database, in lower case as in Athena. */
public record TableName(String database, String table) implements Comparable<TableName> {
  /** The database of Firn's own tables, such as {@code firn.loads}. */
  public static final String SYSTEM_DATABASE = "firn";

  private static final Pattern FORM =
      Pattern.compile("([\\p{L}\\p{N}_]{1,128})\\.([\\p{L}\\p{N}_]{1,255})");

  /** Reads the name of a table that a user may make or change. */
  @JsonCreator
  public static TableName parse(String text) {
    Matcher parts = FORM.matcher(text.toLowerCase(Locale.ROOT));
    if (!parts.matches()) {
      throw new BadText(
          Words.quote(text) + " is not a table's name",
          FORM.matcher(text.replace('-', '_')).matches()
              ? "did you mean " + Words.quote(text.replace('-', '_')) + "?"
              : "write DATABASE.TABLE in letters, digits and underscores, such as sales.orders");
    }
    if (parts.group(1).equals(SYSTEM_DATABASE)) {
      throw new BadText("the database 'firn' holds Firn's own tables", "choose another database");
    }
    return new TableName(parts.group(1), parts.group(2));
  }

  /** The table of this one's bad rows. */
  public TableName rejects() {
    return new TableName(database, table + "_rejects");
  }

  /** The table of the keys that records had and this one lacks. */
  public TableName extras() {
    return new TableName(database, table + "_extras");
  }

  @Override
  public int compareTo(TableName other) {
    return toString().compareTo(other.toString());
  }

  @JsonValue
  @Override
  public String toString() {
    return database + "." + table;
  }
}
