package io.firn.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * One running Firn and one Spark on its catalog. Both are slow to start, so all tests share them.
 */
record Lab(Firn firn, FirnServer server, Spark spark) implements AutoCloseable {
  /** Gives tests the lab as a parameter. */
  static final class Shared implements ParameterResolver {
    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
      return parameter.getParameter().getType() == Lab.class;
    }

    @Override
    public Lab resolveParameter(ParameterContext parameter, ExtensionContext context) {
      return context
          .getRoot()
          .getStore(ExtensionContext.Namespace.GLOBAL)
          .computeIfAbsent(Lab.class, unused -> start(), Lab.class);
    }
  }

  private static Lab start() {
    try {
      Firn firn = new Firn(Files.createTempDirectory("firn-peers"));
      return new Lab(firn, new FirnServer(firn), Spark.open(firn));
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  void declare(TableSpec table, String... flags) throws Exception {
    firn.apply(Project.of(List.of(table)), flags);
  }

  Path file(TextFormat format, List<Map<String, Object>> rows) throws IOException {
    return Files.writeString(
        Files.createTempFile(firn.folder(), "rows", format.suffix()), format.print(rows));
  }

  /** Loads each list of rows as a file, all in one request. */
  List<Long> load(String table, List<List<Map<String, Object>>> files) throws Exception {
    List<Path> paths = new ArrayList<>();
    for (List<Map<String, Object>> rows : files) {
      paths.add(file(TextFormat.JSONL, rows));
    }
    return server.load(table, paths, Map.of());
  }

  /** The declared columns as Spark reads them. */
  Dataset<Row> read(String table) {
    return spark.session().table("firn." + table).drop("_load");
  }

  @Override
  public void close() throws IOException {
    server.close();
    spark.session().stop();
    FileUtils.deleteDirectory(firn.folder().toFile());
  }
}
