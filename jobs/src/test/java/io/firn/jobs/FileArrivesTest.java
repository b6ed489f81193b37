package io.firn.jobs;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.firn.core.event.Alert;
import io.firn.workflow.run.HistoryEntry;
import io.firn.workflow.run.Run;
import io.firn.workflow.run.RunStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A file arrives, and a state machine loads it and mails how that went. */
class FileArrivesTest {
  private static final Path EXAMPLE = Path.of("../examples/orders");
  private static final Path ARTICLE = Path.of("../../shared/seeds/000_ceb9f795c06b4c3c.txt");

  @AutoClose Rig rig;

  @BeforeEach
  void open(@TempDir Path root) {
    rig = new Rig(root);
  }

  @Test
  void inTheExample() throws Exception {
    rig.firn.write("orders.asl.json", Files.readString(EXAMPLE.resolve("orders.asl.json")));
    rig.apply(exampleProject());

    check(
        "sales.orders",
        Files.readString(EXAMPLE.resolve("samples/orders.csv")),
        5,
        "order_id,customer_id,order_date,amount,status\n1,2,2027-01-05,3,new\n",
        "Orders loaded",
        "Orders not loaded");
  }

  @Test
  void inTheArticleThatItComesFrom() throws Exception {
    if (!Files.exists(ARTICLE)) {
      System.err.println("Skipped: there is no article at " + ARTICLE);
    }
    assumeTrue(Files.exists(ARTICLE));
    String article =
        Files.readString(ARTICLE)
            .replace("var.csv_to_iceberg_glue_job_name", "\"load-orders\"")
            .replace(
                "aws_sns_topic.pipeline_notification.arn",
                "\"arn:aws:sns:ap-northeast-1:123456789012:ops\"")
            .replace("aws_s3_bucket.landing.id", "\"landing\"");
    rig.firn.write("orders.asl.json", jsonencoded(article, "definition"));
    rig.firn.write("pattern.json", jsonencoded(article, "event_pattern"));
    rig.apply(
        exampleProject()
            .replace("sales.orders", "analytics.orders")
            .replaceFirst("(?s)pattern:.*start:", "pattern: pattern.json\n    start:"));
    List<String> files =
        Pattern.compile("(?m)^order_id,customer_id,.*\n(.+\n)+")
            .matcher(article)
            .results()
            .map(MatchResult::group)
            .toList();

    check("analytics.orders", files.get(0), 3, files.get(1), "ETLパイプライン成功", "ETLパイプライン失敗");

    assertThat(
            rig.firn.rows(
                "SELECT order_id, product_name, note FROM analytics.orders WHERE order_id < 9999"
                    + " ORDER BY 1"))
        .containsExactly("1012|ノートPC|NULL", "1013|マウス|まとめ買い割引", "1014|キーボード|NULL");
    assertThat(rig.flows().show(rig.runs("load-orders").get(0).id()).history())
        .anyMatch(
            entry -> entry.details().path("text").asText().contains("unused: '--CATALOG_ID'"));
  }

  private void check(
      String table, String good, int rows, String bad, String successSubject, String failureSubject)
      throws Exception {
    rig.serve();

    Path outside = rig.drop("landing/elsewhere/orders.csv", good);
    rig.drop("landing/raw/注文 1+1.csv", good);
    assertThat(rig.ended("orders-etl", 1).get(0).run().status()).isEqualTo(RunStatus.SUCCEEDED);
    rig.soon(
        () ->
            assertThat(rig.mail())
                .singleElement()
                .asString()
                .startsWith(successSubject)
                .contains("raw/注文 1+1.csv"));

    rig.drop("landing/raw/empty.txt", "");
    Flows.Detail skipped = rig.ended("orders-etl", 2).get(1);
    assertThat(skipped.history())
        .extracting(HistoryEntry::type)
        .endsWith("SucceedStateExited", "ExecutionSucceeded");
    assertThat(skipped.children()).isEmpty();
    assertThat(skipped.messages()).isEmpty();

    rig.drop("landing/raw/bad.csv", bad);
    rig.until(() -> assertThat(rig.runs("orders-etl")).hasSize(3));
    for (int retry : List.of(1, 2)) {
      rig.soon(
          () ->
              assertThat(rig.runs("orders-etl").get(2).waiting())
                  .contains("retry " + retry + " of 2"));
      rig.pass(Duration.ofSeconds(60L * retry));
    }
    Flows.Detail failed = rig.ended("orders-etl", 3).get(2);
    assertThat(failed.run().failure().error()).isEqualTo("ETLPipelineFailed");
    assertThat(failed.children())
        .extracting(Run::status)
        .containsExactly(RunStatus.FAILED, RunStatus.FAILED, RunStatus.FAILED);
    rig.soon(
        () ->
            assertThat(rig.mail())
                .hasSize(2)
                .last()
                .asString()
                .startsWith(failureSubject)
                .contains(
                    "raw/bad.csv",
                    "'amount'",
                    "'product_name', 'quantity', 'unit_price', 'total_amount', 'region',"
                        + " 'created_at', 'discount_rate', 'note'"));

    assertThat(rig.firn.rows("SELECT count(*) FROM " + table)).containsExactly("" + rows);
    assertThat(rig.status().alerts())
        .singleElement()
        .extracting(Alert::text)
        .asString()
        .contains("Run " + failed.run().id() + " of orders-etl failed");
    assertThat(rig.flows().explain(outside.toString()).rules())
        .singleElement()
        .extracting(Flows.Explanation.Verdict::reason)
        .isEqualTo(
            "detail.object.key is 'elsewhere/orders.csv', and the pattern wants"
                + " [{\"prefix\":\"raw/\"}]");

    rig.drop("landing/raw/bad.csv", good.replaceAll("(?m)^([0-9])", "9$1"));
    rig.ended("orders-etl", 4);
    assertThat(rig.finish(rig.flows().retry(failed.run().id()).id()).run().status())
        .isEqualTo(RunStatus.SUCCEEDED);
    assertThat(rig.firn.rows("SELECT count(*) FROM " + table)).containsExactly("" + 2 * rows);
    assertThat(rig.status().alerts()).isEmpty();
  }

  private static String exampleProject() throws IOException {
    return Files.readString(EXAMPLE.resolve("firn.yaml")).replace("project: shop", "");
  }

  /** The JSON that a Terraform attribute makes with jsonencode. */
  private static String jsonencoded(String article, String attribute) throws IOException {
    Matcher block =
        Pattern.compile("(?s)" + attribute + " = jsonencode\\((.*?\n  })\\)").matcher(article);
    assertThat(block.find()).isTrue();
    String json =
        block
            .group(1)
            .lines()
            .map(line -> line.replaceFirst("(^|\\s)#.*", "").strip())
            .filter(line -> !line.isEmpty())
            .map(
                line ->
                    line.replaceFirst("^\"?([^\\s\"]+)\"?\\s*= ", "\"$1\": ")
                        + (line.matches(".*[{\\[]") ? "" : ","))
            .collect(joining("\n"));
    return JsonMapper.builder()
        .enable(JsonReadFeature.ALLOW_TRAILING_COMMA)
        .build()
        .readTree(json.substring(0, json.length() - 1))
        .toString();
  }
}
