package io.firn.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.firn.core.Json;
import io.firn.core.error.Code;
import io.firn.ingest.Receipt;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The CSV files of csv-spectrum and Pollock, with no flags but --all-text. */
class CorpusTest {
  private static final Path CORPUS = Path.of("../../shared/corpus/csv");

  @ParameterizedTest
  @EnumSource(TestFirn.Route.class)
  void filesGiveTheirExpectedCellsOrAreRefusedByCause(TestFirn.Route route, @TempDir Path root)
      throws IOException {
    assumeTrue(Files.exists(CORPUS), "skipped: ../shared is absent");
    int matched = 0;
    try (TestFirn firn = new TestFirn(root, route)) {
      for (String line : Files.readAllLines(CORPUS.resolve("index.jsonl"))) {
        JsonNode test = Json.read(line, JsonNode.class);
        String name = test.get("file").asText();
        String table = firn.newTableName();

        Receipt receipt = firn.load(table, CORPUS.resolve(name).toRealPath(), "all-text=true");

        assertThat(receipt.problems())
            .as(name)
            .allMatch(
                problem ->
                    problem.code().kind() == Code.Kind.DATA
                        && !test.get("reference_match").asBoolean());
        if (test.get("reference_match").asBoolean()) {
          List<List<String>> rows =
              receipt.created() == null
                  ? List.of()
                  : firn.query("SELECT * FROM " + table).rows().stream()
                      .map(row -> row.stream().map(cell -> cell.asText("")).toList())
                      .toList();
          assertThat(rows)
              .as(name)
              .isEqualTo(
                  expected(
                      CORPUS.resolve(test.get("expected").asText()), !name.contains("no_header")));
          matched++;
        }
      }
    }
    assertThat(matched).isEqualTo(24);
  }

  private static List<List<String>> expected(Path file, boolean hasHeader) throws IOException {
    if (file.toString().endsWith(".json")) {
      return Json.MAPPER
          .readTree(file.toFile())
          .valueStream()
          .map(row -> row.valueStream().map(JsonNode::asText).toList())
          .toList();
    }
    try (var records = de.siegmar.fastcsv.reader.CsvReader.builder().ofCsvRecord(file)) {
      return records.stream().skip(hasHeader ? 1 : 0).map(record -> record.getFields()).toList();
    }
  }
}
