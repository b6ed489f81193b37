package io.firn.ingest.read;

import static io.firn.core.type.Scalar.STRING;
import static io.firn.core.type.Scalar.UNKNOWN;
import static java.util.stream.Collectors.toSet;

import io.firn.core.ExactJson;
import io.firn.core.Names;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Words;
import io.firn.core.project.LoadOptions;
import io.firn.core.project.TableDefinition;
import io.firn.core.settings.Binder;
import io.firn.core.type.ArrayType;
import io.firn.core.type.DataType;
import io.firn.core.type.Field;
import io.firn.core.type.StructType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Gathers the columns of some files beside those that were declared for them. */
final class FileColumns {
  final Map<Place, List<String>> missing = new LinkedHashMap<>();

  private final FileRows.Request request;
  private final LoadOptions options;
  private final List<Field> fields;
  private final List<Guess> guesses = new ArrayList<>();
  private final Set<String> dropped = new LinkedHashSet<>();
  private boolean hasCsv;
  boolean hasNames;

  FileColumns(FileRows.Request request) {
    this.request = request;
    this.fields = new ArrayList<>(request.declared());
    fields.forEach(unused -> guesses.add(new Guess()));
    this.options =
        Binder.defaults(LoadOptions.class)
            .with(
                ExactJson.object()
                    .put(
                        "new-columns",
                        request.others() == FileRows.Others.DROPPED ? "ignore" : "fail")
                    .put("missing-columns", "null")
                    .put("on-rename", "load"));
  }

  Columns declared() {
    return Columns.of("the source", request.declared(), options);
  }

  Columns all() {
    return Columns.of("the source", fields(), options);
  }

  /** With {@code whole}, no row can bring a key or a type that is not known yet. */
  void add(DataReader reader, boolean whole) throws IOException {
    Columns known = Columns.of("the source", fields, options);
    Sample sample = sample(reader, known, whole);
    if (!sample.whole() && !sample.hasHeader() && !lacking(sample).isEmpty()) {
      // Only the last record shows that none has a key.
      sample = sample(reader, known, true);
    }
    hasCsv |= reader.csvLayout().isPresent();
    List<String> names = sample.names();
    hasNames |= !names.isEmpty();
    int[] columns = known.find(names);
    List<String> lacking = lacking(sample);
    if (!lacking.isEmpty() && (sample.hasHeader() || sample.whole()) && !names.isEmpty()) {
      missing.put(reader.file().place(), lacking);
    }
    List<String> unknown = Columns.unknown(names, columns);
    if (request.others() == FileRows.Others.REFUSED && !unknown.isEmpty()) {
      throw new FirnException(
          Code.COLUMNS_DIFFER,
          reader.file().place(),
          "the file has " + Words.quoteAll(unknown) + ", which the source does not declare",
          "declare its columns in output(...), or set allowSchemaDrift: true");
    }
    for (int cell = 0; cell < columns.length; cell++) {
      if (columns[cell] != Columns.NONE) {
        guesses.get(columns[cell]).merge(sample.guesses().get(cell));
      } else if (!sample.isPadding(cell)) {
        String name = names.get(cell);
        boolean isUsable =
            !name.isBlank()
                && fields.stream().noneMatch(field -> field.name().equalsIgnoreCase(name));
        String given = isUsable ? name : Names.distinct(names, List.of()).get(cell);
        if (keepsOthers()) {
          fields.add(new Field(given, STRING));
          guesses.add(sample.guesses().get(cell));
        } else {
          dropped.add(given);
        }
      }
    }
    if (fields.size() > TableDefinition.MAX_COLUMNS) {
      throw Limits.tooManyColumns(reader.file().place());
    }
  }

  private List<String> lacking(Sample sample) {
    return declared().missing(declared().find(sample.names()));
  }

  /** A header is enough for CSV, unless types are wanted or a column may be only padding. */
  private Sample sample(DataReader reader, Columns known, boolean whole) throws IOException {
    Optional<Sample> header = reader.header();
    return header.isPresent()
            && request.others() != FileRows.Others.TYPED
            && header.get().names().stream().noneMatch(String::isBlank)
        ? header.get()
        : reader.sample(known, whole);
  }

  List<Field> fields() {
    return IntStream.range(0, fields.size())
        .mapToObj(i -> new Field(fields.get(i).name(), type(i)))
        .toList();
  }

  /** The numbered columns whose types were guessed. */
  Set<String> guessed() {
    return IntStream.range(request.declared().size(), fields.size())
        .filter(i -> !guesses.get(i).statesType())
        .mapToObj(i -> "c" + i)
        .collect(toSet());
  }

  Stream<String> notes() {
    return dropped.isEmpty()
        ? Stream.empty()
        : Stream.of("left out " + Words.quoteAll(dropped) + ", as it allows no drift");
  }

  boolean keepsOthers() {
    return request.others() == FileRows.Others.KEPT || request.others() == FileRows.Others.TYPED;
  }

  private DataType type(int column) {
    Guess guess = guesses.get(column);
    DataType declared = fields.get(column).type();
    if (column < request.declared().size()) {
      return keepsOthers() && declared.isNested()
          ? asSpelt(guess.widen(declared), declared, guess)
          : declared;
    }
    DataType type = asSpelt(guess.type(), UNKNOWN, guess);
    if (request.others() == FileRows.Others.TYPED || guess.statesType()) {
      return type;
    }
    return hasCsv ? STRING : type.withLeaves(leaf -> leaf.isTime() ? STRING : leaf);
  }

  /** A guess tidies the names of nested fields. These get the declared name, or else the file's. */
  private static DataType asSpelt(DataType type, DataType declared, Guess guess) {
    if (type instanceof ArrayType array) {
      DataType element = declared instanceof ArrayType given ? given.element() : UNKNOWN;
      return new ArrayType(asSpelt(array.element(), element, guess.element()));
    }
    if (!(type instanceof StructType struct)) {
      return declared == UNKNOWN || declared.isNested() ? type : declared;
    }
    List<String> keys = guess.keys();
    List<String> essences = keys.stream().map(Names::essence).toList();
    List<Field> fields = new ArrayList<>();
    for (Field field : struct.fields()) {
      Optional<Field> known =
          declared instanceof StructType given ? given.find(field.name()) : Optional.empty();
      int key = essences.indexOf(Names.essence(field.name()));
      fields.add(
          key < 0
              ? field
              : new Field(
                  known.map(Field::name).orElse(keys.get(key)),
                  asSpelt(
                      field.type(),
                      known.map(Field::type).orElse(UNKNOWN),
                      guess.parts().get(key))));
    }
    return new StructType(fields);
  }
}
