package io.firn.ingest.read;

import io.firn.core.error.BadText;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.project.TableDefinition;
import io.firn.core.type.ArrayType;
import io.firn.core.type.DataType;
import io.firn.core.type.MapType;
import io.firn.core.type.StructType;
import io.firn.engine.Engine;
import io.firn.engine.EngineException;
import io.firn.engine.ParquetColumn;
import io.firn.engine.RowSource;
import io.firn.sql.convert.ValueRules;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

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
    } catch (BadText e) {
      throw e.at(Code.BAD_VALUE, file.place()).toException();
    }
    if (columns.size() > TableDefinition.MAX_COLUMNS) {
      throw Limits.tooManyColumns(file.place());
    }
    if (columns.stream().anyMatch(column -> column.type().listDepth() > DataType.MAX_LIST_DEPTH)) {
      throw new FirnException(
          Code.OVER_LIMIT,
          file.place(),
          "a column has more than "
              + DataType.MAX_LIST_DEPTH
              + " arrays or maps within one another",
          "write the inner part as a string");
    }
  }

  /** The error for a file that the engine cannot read. */
  public static FirnException unreadable(SourceFile file, EngineException failure) {
    if (failure.isOutOfResources()) {
      throw failure;
    }
    if (failure.summary().contains("Map keys must be unique")) {
      return new FirnException(
              Code.BAD_VALUE, file.place(), "a map in it has a key twice", "write each key once")
          .because(failure);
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
  public String dialect() {
    return "Parquet";
  }

  @Override
  public Sample sample(Columns table, boolean whole) {
    return new Sample(
        names(),
        columns.stream().map(column -> Guess.declared(column.stated())).toList(),
        true,
        true);
  }

  @Override
  public Optional<Direct> direct(Columns table) {
    int[] matched = table.match(names(), file.place());
    for (int i = 0; i < matched.length; i++) {
      if (matched[i] != Columns.NONE) {
        match(
            table,
            columns.get(i).name(),
            columns.get(i).readAs(),
            table.fields().get(matched[i]).type());
      }
    }
    return Optional.of(
        new Direct(
            new Way(new RowSource.Parquet(List.of(), columns), table.invert(matched)),
            file.content(),
            0));
  }

  /** A struct's fields are held to the same rules as a header. */
  private void match(Columns table, String path, DataType given, DataType wanted) {
    if (!ValueRules.canConvert(given, wanted)) {
      throw new FirnException(
          Code.COLUMNS_DIFFER,
          file.place().inColumn(path),
          "the file has " + given + " where the table has " + wanted,
          "give both the same shape, with field names that differ in their letters");
    }
    if (given instanceof StructType source && wanted instanceof StructType target) {
      int[] matched = table.within(path, target).match(source.names(), file.place());
      IntStream.range(0, matched.length)
          .filter(i -> matched[i] != Columns.NONE)
          .forEach(
              i ->
                  match(
                      table,
                      path + "." + source.names().get(i),
                      source.fields().get(i).type(),
                      target.fields().get(matched[i]).type()));
    } else if (given instanceof ArrayType source && wanted instanceof ArrayType target) {
      match(table, path, source.element(), target.element());
    } else if (given instanceof MapType source && wanted instanceof MapType target) {
      match(table, path, source.value(), target.value());
    }
  }

  private List<String> names() {
    return columns.stream().map(ParquetColumn::name).toList();
  }
}
