package io.firn.ingest.read;

import static io.firn.core.type.Scalar.BINARY;
import static io.firn.core.type.Scalar.FLOAT;
import static io.firn.core.type.Scalar.STRING;

import com.google.common.collect.Streams;
import io.firn.core.type.DataType;
import io.firn.core.type.DecimalType;
import io.firn.engine.RowSource;
import io.firn.sql.convert.PlainForm;
import io.firn.sql.convert.Spelling;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Looks through text before the engine reads it. A column whose values all have their {@link
 * PlainForm} is then read in its type at once. The others are read as text, for the rules.
 *
 * @param spellings one for each of the columns
 * @param mayBeTyped the columns whose text nobody needs, by their index. Empty if the engine is not
 *     DuckDB, as the forms are known only for its casts.
 */
public record Vetting(
    Columns columns, List<Spelling> spellings, Optional<IntPredicate> mayBeTyped) {
  /** A staged row starts with its load, its line and its text. */
  private static final int STAGED_START = 3;

  /**
   * The best way for the engine to read a file by itself. Empty if it would misread the file.
   *
   * @param findsLines whether rows that are refused must be found again by what the engine prints
   */
  public Optional<DataReader.Direct> of(DataReader.Direct file, boolean findsLines)
      throws IOException {
    RowSource shape = file.way().shape();
    if (shape instanceof RowSource.Csv csv) {
      return ofCsv(file, csv, findsLines);
    }
    return Optional.of(
        shape instanceof RowSource.JsonLines json && mayBeTyped.isPresent()
            ? ofJson(file, json.keys())
            : file);
  }

  private Optional<DataReader.Direct> ofCsv(
      DataReader.Direct file, RowSource.Csv csv, boolean findsLines) throws IOException {
    List<Integer> mapping = file.way().mapping();
    @Nullable PlainForm[] forms = forms(mapping, csv.width(), findsLines);
    // With nothing to convert, the lighter search is enough.
    boolean isAllText = !hasAny(forms);
    if (isAllText && isReadRightly(file, csv)) {
      return Optional.of(file);
    }
    if (mayBeTyped.isPresent()
        && !PlainForm.mayHold(csv.delimiter())
        && new CsvCheck(forms, csv.delimiter(), csv.quotesAll(), csv.header())
            .holdsFor(file.content())) {
      return Optional.of(file.as(new RowSource.VettedCsv(csv, types(mapping, forms))));
    }
    return !isAllText && isReadRightly(file, csv) ? Optional.of(file) : Optional.empty();
  }

  private boolean isReadRightly(DataReader.Direct file, RowSource.Csv csv) throws IOException {
    boolean emptyQuotesMatter =
        !csv.quotesAll()
            && columns.fields().stream()
                .anyMatch(field -> field.type() == STRING || field.type() == BINARY);
    return !BlindSpots.occurIn(file.content(), csv.delimiter(), emptyQuotesMatter);
  }

  private DataReader.Direct ofJson(DataReader.Direct file, List<String> keys) throws IOException {
    @Nullable PlainForm[] forms = forms(file.way().mapping(), keys.size(), false);
    JsonCheck check = new JsonCheck(forms, keys);
    if (!check.holdsFor(file.content())) {
      return file;
    }
    List<DataType> types = types(file.way().mapping(), forms);
    // Without its text, a number would come by way of a double.
    boolean keepsText =
        check.hasBareValueWithoutForm()
            || types.stream().anyMatch(type -> type instanceof DecimalType || type == FLOAT);
    return file.as(new RowSource.VettedJson(List.of(), keys, types, keepsText));
  }

  /** The best way to read staged rows, which start with the columns in their order. */
  public DataReader.Way of(RowSource.Staged staged) throws IOException {
    List<Integer> own = IntStream.range(0, columns.size()).boxed().toList();
    List<Integer> cells = own.stream().map(column -> STAGED_START + column).toList();
    int width = STAGED_START + staged.types().size();
    @Nullable PlainForm[] forms = forms(cells, width, false);

    return new DataReader.Way(
        hasAny(forms) && new CsvCheck(forms, ',', false, List.of()).holdsFor(staged.file())
            ? staged.readAs(types(cells, forms).subList(STAGED_START, width))
            : staged,
        own);
  }

  /** The spellings for a way that text was given. */
  public List<Spelling> spellingsIn(DataReader.Way way) {
    List<DataType> types = way.shape().types();
    return way.shape() instanceof RowSource.Parquet
        ? spellings
        : Streams.zip(
                way.mapping().stream(),
                spellings.stream(),
                (cell, spelling) ->
                    cell == Columns.NONE || types.get(cell) == STRING
                        ? spelling
                        : spelling.vetted())
            .toList();
  }

  /** Takes the cell of each column, and gives the form of each cell. */
  private @Nullable PlainForm[] forms(List<Integer> cells, int width, boolean printsBack) {
    @Nullable PlainForm[] forms = new PlainForm[width];
    for (int i = 0; i < cells.size(); i++) {
      if (cells.get(i) != Columns.NONE && mayBeTyped.orElse(any -> false).test(i)) {
        forms[cells.get(i)] =
            PlainForm.of(columns.fields().get(i).type(), spellings.get(i), printsBack).orElse(null);
      }
    }
    return forms;
  }

  private static boolean hasAny(@Nullable PlainForm[] forms) {
    return Arrays.stream(forms).anyMatch(Objects::nonNull);
  }

  private List<DataType> types(List<Integer> cells, @Nullable PlainForm[] forms) {
    List<DataType> types = new ArrayList<>(Collections.nCopies(forms.length, STRING));
    for (int i = 0; i < cells.size(); i++) {
      if (cells.get(i) != Columns.NONE && forms[cells.get(i)] != null) {
        types.set(cells.get(i), columns.fields().get(i).type());
      }
    }
    return types;
  }
}
