package io.firn.ingest.read;

import io.firn.engine.RowSource;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * A file in one format. Its methods throw a {@link FirnException} for what is wrong with the file.
 */
public interface DataReader {
  /**
   * How the engine can read the file by itself.
   *
   * @param shape the source without its files; files of equal shapes and mappings are read together
   * @param mapping for each of the table's columns, the index of the source's
   */
  record Direct(RowSource shape, List<Integer> mapping) {}

  SourceFile file();

  /** Looks at the file to propose columns: at all of it, or at enough to have a guess for each. */
  Sample sample(boolean whole) throws IOException;

  /** The quick way to read the file, if its start suggests that it is regular enough. */
  Optional<Direct> direct(Columns table) throws IOException;
}
