package io.firn.workflow;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.firn.core.ExactJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/** Cases recorded from AWS, which lie outside the repository. */
final class Corpus {
  private Corpus() {}

  /** Skips the test if they are not there. */
  static Stream<DynamicTest> tests(
      String name, Predicate<JsonNode> wanted, Consumer<JsonNode> check) throws IOException {
    Path file = Path.of("../../shared/corpus", name, "cases.jsonl");
    if (!Files.exists(file)) {
      System.err.println("Skipped: there is no corpus at " + file);
    }
    assumeTrue(Files.exists(file));
    return Files.readAllLines(file).stream()
        .map(ExactJson::parse)
        .filter(wanted)
        .map(each -> DynamicTest.dynamicTest(each.get("name").asText(), () -> check.accept(each)));
  }
}
