package io.firn.ingest.read;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.firn.core.Names;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Words;
import io.firn.sql.convert.Spelling;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A file whose folders give it more columns. */
class FolderReader implements DataReader {
  final List<FolderValue> values;
  private final DataReader reader;

  FolderReader(DataReader reader, List<FolderValue> values) {
    this.reader = reader;
    this.values = values;
  }

  @Override
  public SourceFile file() {
    return reader.file();
  }

  @Override
  public String dialect() {
    return reader.dialect();
  }

  @Override
  public Optional<String> oddity() throws IOException {
    return reader.oddity();
  }

  @Override
  public List<String> notes() {
    return reader.notes();
  }

  @Override
  public Spelling.Custom custom() {
    return reader.custom();
  }

  @Override
  public Optional<CsvLayout> csvLayout() {
    return reader.csvLayout();
  }

  @Override
  public Optional<String> constant(String column) {
    return values.stream()
        .filter(value -> Names.essence(value.column()).equals(Names.essence(column)))
        .findFirst()
        .map(FolderValue::text);
  }

  @Override
  public Sample sample(Columns table, boolean whole) throws IOException {
    return withFolders(reader.sample(own(table), whole));
  }

  @Override
  public Optional<Sample> header() {
    return reader.header().map(this::withFolders);
  }

  /** The engine refuses a text file that has a folder's column too, and so leaves it to Java. */
  @Override
  public Optional<Direct> direct(Columns table) throws IOException {
    requireColumns(table);
    Columns own = own(table);
    return reader
        .direct(own)
        .map(
            direct ->
                new Direct(
                    new Way(
                        direct.way().shape(),
                        table.fields().stream()
                            .map(own.fields()::indexOf)
                            .map(
                                column ->
                                    column < 0 ? Columns.NONE : direct.way().mapping().get(column))
                            .toList()),
                    direct.content(),
                    direct.linesBefore()));
  }

  /** A new table takes its columns from most of its files, which need not have these folders. */
  final void requireColumns(Columns table) {
    List<String> unknown =
        names().stream().filter(name -> table.indexOf(name) == Columns.NONE).toList();
    if (!unknown.isEmpty() && !table.ignoresUnknown()) {
      throw new FirnException(
          Code.COLUMNS_DIFFER,
          file().place(),
          "its folders give " + Words.quoteAll(unknown) + ", which the other files lack",
          "load it with 'new-columns' set to add or ignore");
    }
  }

  final Sample withFolders(Sample own) {
    if (own.names().isEmpty()) {
      return own;
    }
    List<String> names = new ArrayList<>(own.names());
    List<Guess> guesses = new ArrayList<>(own.guesses());
    for (FolderValue value : values) {
      int cell =
          Iterables.indexOf(
              names, name -> Names.essence(name).equals(Names.essence(value.column())));
      if (cell < 0) {
        names.add(value.column());
        guesses.add(guessFor(value, new Guess()));
      } else {
        names.set(cell, value.column());
        guesses.set(cell, guessFor(value, guesses.get(cell)));
      }
    }
    return new Sample(names, guesses, own.hasHeader(), own.whole());
  }

  /** Takes what the file's own values in that column are like. */
  Guess guessFor(FolderValue value, Guess own) {
    return own.isEmpty() ? Guess.ofText(value.type(), value.text()) : own;
  }

  final Columns own(Columns table) {
    return table.without(names());
  }

  final List<String> names() {
    return Lists.transform(values, FolderValue::column);
  }
}
