package io.firn.ingest.read;

import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.project.TableDefinition;
import io.firn.core.type.DataType;
import io.firn.engine.Engine;
import io.firn.engine.EngineException;
import io.firn.engine.ParquetColumn;
import io.firn.engine.RowSource;
import io.firn.sql.convert.ValueRules;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads Parquet, always through the engine. */
public final class ParquetReader implements DataReader {
  private final SourceFile file;
  private final List<ParquetColumn> columns;

  ParquetReader(SourceFile file, Engine engine) {
    this.file = file;
    try {
      this.columns = engine.describeParquet(file.content());
    } catch (EngineException e) {
      throw unreadable(file, e);
    }
    if (columns.size() > TableDefinition.MAX_COLUMNS) {
      throw Limits.tooManyColumns(file.place());
    }
  }

  /** The error for a file that the engine cannot read. */
  public static FirnException unreadable(SourceFile file, EngineException failure) {
    if (failure.isOutOfResources()) {
      throw failure;
    }
    return new FirnException(
            Code.BAD_FILE,
            file.place(),
            "this is not a whole Parquet file: "
                + failure.summary().replace(file.content().toString(), file.place().source()),
            "get the file again")
        .because(failure);
  }

  @Override
  public SourceFile file() {
    return file;
  }

  @Override
  public Sample sample(boolean whole) {
    Map<String, Guess> guesses = new LinkedHashMap<>();
    Names.distinct(names())
        .forEach(name -> guesses.put(name, Guess.declared(columns.get(guesses.size()).type())));
    return new Sample(guesses, true, true);
  }

  @Override
  public Optional<Direct> direct(Columns table) {
    int[] matched = table.match(names(), file.place());
    for (int i = 0; i < matched.length; i++) {
      ParquetColumn given = columns.get(i);
      DataType wanted = table.fields().get(matched[i]).type();
      if (!ValueRules.canConvert(given.readAs(), wanted)) {
        throw new FirnException(
            Code.COLUMNS_DIFFER,
            file.place().inColumn(given.name()),
            "the file has " + given.type() + " where the table has " + wanted,
            "give both the same shape");
      }
    }
    return Optional.of(
        new Direct(new RowSource.Parquet(List.of(), columns), table.invert(matched)));
  }

  private List<String> names() {
    return columns.stream().map(ParquetColumn::name).toList();
  }
}
