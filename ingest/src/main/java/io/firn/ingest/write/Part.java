package io.firn.ingest.write;

import io.firn.core.error.Place;
import io.firn.ingest.read.DataReader;
import io.firn.ingest.read.Signs;
import io.firn.ingest.read.TextReader;
import org.jspecify.annotations.Nullable;

/** One file of a batch, and the way that its rows now take to the engine. */
final class Part {
  final DataReader reader;
  final Signs signs;

  /** Null once the file is staged. */
  DataReader.@Nullable Direct direct;

  long shortRows;

  Part(DataReader reader, Signs signs) {
    this.reader = reader;
    this.signs = signs;
  }

  long load() {
    return reader.file().load();
  }

  Place place() {
    return reader.file().place();
  }

  /** Whether the engine reads it without knowing its lines. */
  boolean isDirectText() {
    return direct != null && reader instanceof TextReader;
  }
}
