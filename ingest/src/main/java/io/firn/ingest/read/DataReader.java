package io.firn.ingest.read;

import io.firn.core.error.FirnException;
import io.firn.engine.RowSource;
import io.firn.sql.convert.Spelling;
import io.firn.sql.tree.NotOnSpark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A file in one format. Its methods throw a {@link FirnException} for what is wrong with the file.
 */
public interface DataReader {
  /**
   * How the engine can read a file by itself. Files with equal ways are read together.
   *
   * @param shape the source without its files
   * @param mapping for each of the table's columns, the index of the source's, or {@link
   *     Columns#NONE}
   */
  record Way(RowSource shape, List<Integer> mapping) {}

  /**
   * A way, and the file to read in it.
   *
   * @param linesBefore how many of the original's lines that file leaves out
   */
  record Direct(Way way, Path content, long linesBefore) {
    Direct as(RowSource shape) {
      return new Direct(new Way(shape, way.mapping), content, linesBefore);
    }
  }

  SourceFile file();

  /** How the file is written, in words. */
  String dialect();

  /** What keeps every engine from reading such a file by itself, whatever its rows. */
  default Optional<String> oddity() throws IOException {
    return Optional.empty();
  }

  /** Refuses a file that Firn would have to parse for Spark. */
  default void requireFitForSpark() throws IOException {
    Optional<String> oddity = oddity();
    if (oddity.isPresent()) {
      throw NotOnSpark.refusal(file().place(), oddity.get());
    }
  }

  /** What was made of the file that a user might not expect. */
  default List<String> notes() {
    return List.of();
  }

  default Spelling.Custom custom() {
    return Spelling.Custom.PROGRAM;
  }

  /** The text that every row has in a column which the file itself lacks. */
  default Optional<String> constant(String column) {
    return Optional.empty();
  }

  /** What it takes to read a rejected row's text again; empty if that is JSON. */
  default Optional<CsvLayout> csvLayout() {
    return Optional.empty();
  }

  /** The names in a CSV file's header, with no look at its rows. */
  default Optional<Sample> header() {
    return csvLayout()
        .map(CsvLayout::header)
        .map(
            names ->
                new Sample(
                    names, Stream.generate(Guess::new).limit(names.size()).toList(), true, true));
  }

  /**
   * Looks at the file to propose columns: at all of it, or at enough to have a guess for each that
   * the table lacks.
   */
  Sample sample(Columns table, boolean whole) throws IOException;

  /**
   * The quick way to read the file, if its start suggests that it is regular enough. It has yet to
   * pass {@link Vetting}.
   */
  Optional<Direct> direct(Columns table) throws IOException;
}
