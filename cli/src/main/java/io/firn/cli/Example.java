package io.firn.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableMap;
import com.google.common.io.Resources;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The project {@code examples/orders}, which {@code init} and {@code demo} write out. */
final class Example {
  static final String SAMPLE = "samples/orders.csv";
  static final String TABLE = "sales.orders";
  static final String INBOX = "landing/raw";

  private Example() {}

  /** Writes the project, or nothing if one of its files is there already. */
  static List<String> writeTo(Path folder) throws IOException {
    Map<String, String> files =
        ImmutableMap.of(
            "firn.yaml",
            resource("firn.yaml"),
            "orders.asl.json",
            resource("orders.asl.json"),
            "firn.schema.json",
            SchemaCommand.text(),
            SAMPLE,
            resource(SAMPLE));
    for (String name : files.keySet()) {
      if (Files.exists(folder.resolve(name))) {
        throw new FirnException(
            Code.BAD_CALL,
            Place.of(folder.resolve(name)),
            "this file is there already",
            "start the project in another folder");
      }
    }
    Files.createDirectories(folder.resolve(SAMPLE).getParent());
    for (Map.Entry<String, String> file : files.entrySet()) {
      Files.writeString(folder.resolve(file.getKey()), file.getValue());
    }
    if (!Files.exists(folder.resolve(".gitignore"))) {
      Files.writeString(folder.resolve(".gitignore"), ".firn/\nlanding/\n");
    }
    return List.copyOf(files.keySet());
  }

  private static String resource(String name) throws IOException {
    return Resources.toString(Resources.getResource("examples/orders/" + name), UTF_8);
  }
}
