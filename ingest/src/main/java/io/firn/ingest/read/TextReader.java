package io.firn.ingest.read;

import io.firn.core.error.Problem;
import java.io.IOException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A file that a Java library can also read, with every irregularity allowed for and every line
 * known.
 */
public interface TextReader extends DataReader {
  /** Takes a file's rows. */
  interface Rows {
    /**
     * Takes one row, as the text of each of the table's columns, and says whether to go on. The
     * array may be used again.
     *
     * @param isShort whether the row lacked trailing fields
     */
    boolean add(long line, @Nullable String[] values, boolean isShort, Supplier<String> original);

    /**
     * Takes a row that does not fit the columns. Unless rows may be rejected, that ends the file.
     */
    default void refuse(Problem problem, String original) {
      throw problem.toException();
    }

    /** Whether it is worth the time to keep each row's own text. */
    default boolean wantsOriginals() {
      return false;
    }
  }

  void read(Columns table, Rows rows) throws IOException;
}
