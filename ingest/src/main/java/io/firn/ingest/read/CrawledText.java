package io.firn.ingest.read;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.firn.core.Names;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Words;
import io.firn.core.type.ArrayType;
import io.firn.core.type.DataType;
import io.firn.core.type.Scalar;
import io.firn.core.type.StructType;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A text file in a crawl. If it has a column of its folders itself, they must agree. */
public final class CrawledText extends FolderText {
  private final Function<String, Optional<DataType>> given;
  private Sample sampled = new Sample(List.of(), List.of(), false, true);

  /** Takes the types that some columns are to have, whatever their values suggest. */
  public CrawledText(
      TextReader text, List<FolderValue> values, Function<String, Optional<DataType>> given) {
    super(text, values);
    this.given = given;
  }

  /**
   * The type that each of the file's own columns had in its last sample, and each part of one, by
   * its path. Those with no values are left out.
   */
  public Map<String, DataType> types() {
    Map<String, DataType> types = new LinkedHashMap<>();
    for (int i = 0; i < sampled.names().size(); i++) {
      addTypes(Names.tidy(sampled.names().get(i)), sampled.guesses().get(i), types);
    }
    return types;
  }

  /** The tidy names of the file's own columns in its last sample. */
  public List<String> ownNames() {
    return Lists.transform(sampled.names(), Names::tidy);
  }

  private static void addTypes(String path, Guess guess, Map<String, DataType> types) {
    DataType type = guess.type();
    if (!guess.isEmpty() && (type != Scalar.STRING || !guess.isBareObject())) {
      types.put(path, type);
    }
    if (type instanceof ArrayType) {
      addTypes(path + ".element", guess.element(), types);
    } else if (type instanceof StructType) {
      Streams.forEachPair(
          guess.keys().stream(),
          guess.parts().stream(),
          (key, part) -> addTypes(path + "." + Names.tidy(key), part, types));
    }
  }

  @Override
  public Sample sample(Columns table, boolean whole) throws IOException {
    sampled = text.sample(own(table), whole);
    List<Guess> guesses =
        Streams.zip(
                ownNames().stream(),
                sampled.guesses().stream(),
                (name, guess) -> given.apply(name).map(Guess::declared).orElse(guess))
            .toList();
    return withFolders(new Sample(sampled.names(), guesses, sampled.hasHeader(), sampled.whole()));
  }

  @Override
  Guess guessFor(FolderValue value, Guess own) {
    return Guess.declared(value.type());
  }

  @Override
  @Nullable String settle(String cell, FolderValue folder, long line) {
    if (!folder.agreesWith(cell)) {
      throw new FirnException(
          Code.BAD_ROW,
          file().place().atLine(line).inColumn(folder.column()),
          "the row has "
              + Words.quote(cell)
              + ", and its folder says "
              + (folder.text() == null ? "null" : Words.quote(folder.text())),
          "move the row to the folder of its value");
    }
    return folder.text();
  }
}
