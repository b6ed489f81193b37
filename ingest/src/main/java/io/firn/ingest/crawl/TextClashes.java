package io.firn.ingest.crawl;

import com.google.common.base.Splitter;
import io.firn.core.error.Code;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.core.type.ArrayType;
import io.firn.core.type.DataType;
import io.firn.core.type.Scalar;
import io.firn.core.type.StructType;
import io.firn.ingest.read.CrawledText;
import io.firn.ingest.write.Written;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Finds a column whose values are of one kind in one text file and of another in another. Left to
 * itself, the write path would make it a string in a new table, and fail the later file in an old
 * one.
 *
 * @param typesIn samples a file that is in the table
 */
record TextClashes(
    Gleaning gleaning, List<String> keys, Function<FoundFile, Map<String, DataType>> typesIn) {
  private record Seen(DataType type, String file) {}

  void refuse(List<CrawledText> readers, Written written) {
    Map<String, DataType> inTable = new HashMap<>();
    gleaning
        .table()
        .ifPresent(
            table ->
                table
                    .layout()
                    .definition()
                    .fields()
                    .forEach(field -> flatten(field.name(), field.type(), inTable)));
    Map<String, List<String>> names = new LinkedHashMap<>();
    readers.stream()
        .filter(reader -> written.results().containsKey(reader.file().load()))
        .forEach(reader -> names.put(reader.file().place().source(), reader.ownNames()));
    gleaning.requireAlike(names, keys);
    Map<String, Seen> seen = new HashMap<>();
    for (CrawledText reader : readers) {
      String file = reader.file().place().source();
      Problem failure = written.failures().get(reader.file().load());
      reader
          .types()
          .forEach(
              (path, type) -> {
                String column = Splitter.on('.').splitToList(path).get(0);
                if (keys.contains(column) || gleaning.order().job().typeOf(column).isPresent()) {
                  return;
                }
                DataType known = inTable.get(path);
                if (known != null
                    && failure != null
                    && failure.code() == Code.BAD_VALUE
                    && path.equals(failure.place().column())
                    && !known.isNested()
                    && known != Scalar.STRING
                    && !known.equals(type)) {
                  throw gleaning.clash(
                      failure.place(),
                      type,
                      gleaning.witness(kept -> typesIn.apply(kept).containsKey(path)),
                      known,
                      fix(column));
                }
                Seen first =
                    failure != null || inTable.get(column) == Scalar.STRING || known != null
                        ? null
                        : seen.putIfAbsent(path, new Seen(type, file));
                if (first != null && !kind(first.type).equals(kind(type))) {
                  throw gleaning.clash(
                      Place.of(file).inColumn(path), type, first.file, first.type, fix(column));
                }
              });
    }
  }

  private static String fix(String column) {
    return "correct the files, or give a type that holds both, such as 'types: {"
        + column
        + ": string}'";
  }

  private static void flatten(String path, DataType type, Map<String, DataType> into) {
    into.put(path, type);
    if (type instanceof StructType struct) {
      struct.fields().forEach(field -> flatten(path + "." + field.name(), field.type(), into));
    } else if (type instanceof ArrayType array) {
      flatten(path + ".element", array.element(), into);
    }
  }

  /** Types of one kind have a common type that changes none of their values. */
  private static Object kind(DataType type) {
    if (type.isNumber()) {
      return Scalar.DOUBLE;
    }
    return type == Scalar.DATE ? Scalar.TIMESTAMP : type.isNested() ? type.getClass() : type;
  }
}
