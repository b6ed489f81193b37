package io.firn.ingest.read;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A file that a Java library can also read, with every irregularity allowed for and every line
 * known.
 */
public interface TextReader extends DataReader {
  /** Takes a file's rows. */
  interface Rows {
    /**
     * Takes one row, as the text of each of the table's columns. The array may be used again.
     *
     * @param isShort whether the row lacked trailing fields
     */
    void add(long line, @Nullable String[] values, boolean isShort);
  }

  void read(Columns table, Rows rows) throws IOException;
}
