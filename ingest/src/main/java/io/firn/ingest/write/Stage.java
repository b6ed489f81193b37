package io.firn.ingest.write;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategies;
import io.firn.engine.RowSource;
import io.firn.ingest.read.Columns;
import io.firn.ingest.read.Limits;
import io.firn.ingest.read.TextReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Copies the rows of text files into one regular file, each with its load and line, for the engine
 * to convert.
 */
final class Stage implements AutoCloseable {
  private final Path file;
  private final int width;
  private final CsvWriter out;
  private int longestRow;

  Stage(Path file, int width) throws IOException {
    this.file = file;
    this.width = width;
    this.out =
        CsvWriter.builder()
            .lineDelimiter(LineDelimiter.LF)
            .quoteStrategy(QuoteStrategies.EMPTY)
            .build(file);
  }

  /**
   * Adds a file's rows, and counts the short ones. If it fails, the rows added so far stay and must
   * not be asked for.
   */
  long add(TextReader reader, Columns table) throws IOException {
    String load = Long.toString(reader.file().load());
    AtomicLong shortRows = new AtomicLong();
    reader.read(
        table,
        (line, values, isShort) -> {
          long length = 0;
          for (String value : values) {
            length += value == null ? 1 : value.length() + 1;
          }
          if (length > Limits.ROW_LENGTH) {
            throw Limits.rowTooLong(reader.file().place().atLine(line));
          }
          longestRow = Math.max(longestRow, (int) length);
          CsvWriter.CsvWriterRecord record =
              out.writeRecord().writeField(load).writeField(Long.toString(line));
          for (String value : values) {
            record.writeField(value);
          }
          record.endRecord();
          if (isShort) {
            shortRows.incrementAndGet();
          }
        });
    return shortRows.get();
  }

  /** The rows of some of the loads that were added. */
  RowSource source(List<Long> loads) throws IOException {
    out.flush();
    // A character is at most three bytes, and the load and the line are short.
    return new RowSource.Staged(file, width, 3 * longestRow + 64, loads);
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
