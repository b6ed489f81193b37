package io.firn.workflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.firn.core.ExactJson;
import io.firn.core.error.BadText;
import io.firn.workflow.rule.EventPattern;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class PatternsCorpusTest {
  @TestFactory
  Stream<DynamicTest> eachCaseEndsAsItDidOnAws() throws IOException {
    return Corpus.tests(
        "event-patterns",
        each -> true,
        each -> {
          String text =
              each.has("patternText")
                  ? each.get("patternText").asText()
                  : each.get("pattern").toString();
          String name = each.get("name").asText() + " " + text;

          if (each.get("matches").isBoolean()) {
            EventPattern pattern = new EventPattern(ExactJson.parse(text));
            assertThat(pattern.matches(each.get("event")))
                .as(name + " on " + each.get("event"))
                .isEqualTo(each.get("matches").asBoolean());
            assertThat(pattern.mismatch(each.get("event")).isEmpty())
                .as(name)
                .isEqualTo(each.get("matches").asBoolean());
          } else {
            assertThat(catchThrowable(() -> new EventPattern(ExactJson.parse(text))))
                .as(name + ": " + each.get("reason"))
                .isInstanceOf(BadText.class);
          }
        });
  }
}
