package io.firn.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.Uninterruptibles;
import io.firn.core.ExactJson;
import io.firn.core.error.Code;
import io.firn.core.event.Alert;
import io.firn.core.event.Outbox;
import io.firn.workflow.run.RunPoint;
import jakarta.mail.internet.MimeMessage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TopicsTest {
  private static final String PROJECT =
      """
      topics: {ops: {%s}}
      workflows:
        tell: {states: {StartAt: A, States: {A: {Type: Task, End: true, Resource: 'arn:aws:states:::sns:publish', Parameters: {TopicArn: ops, Subject.$: $, Message.$: $}}}}}
      """;

  @AutoClose Rig rig;

  @BeforeEach
  void open(@TempDir Path root) {
    rig = new Rig(root);
  }

  @Test
  void usersTextStaysTextInMail() throws Exception {
    rig.apply(PROJECT.formatted("email: [a@example.com, b@example.com]"));
    rig.serve();

    String id =
        rig.run("tell", "\"注文\\r\\nBcc: c@example.com\\n.\\n<b>\"")
            .output()
            .get("MessageId")
            .asText();

    rig.soon(
        () ->
            assertThat(rig.mail())
                .hasSize(2)
                .containsOnly("注文 Bcc: c@example.com . <b>\n注文\nBcc: c@example.com\n.\n<b>"));
    for (MimeMessage mail : rig.mailbox()) {
      assertThat(mail.getAllRecipients()).hasSize(1);
      assertThat(mail.getContentType()).startsWith("text/plain");
      assertThat(mail.getMessageID()).contains(id);
    }
  }

  @Test
  void withNoMailServerThePlanSaysSoAndMessagesWaitOnShow() {
    String server = rig.variables.remove("FIRN_SMTP_URL");
    assertThat(rig.apply(PROJECT.formatted("email: a@example.com")).plan().warnings())
        .singleElement()
        .asString()
        .contains("ops", "FIRN_SMTP_URL");
    rig.serve();

    assertThat(rig.run("tell", "\"hello\"").messages())
        .singleElement()
        .extracting(post -> post.message().text())
        .isEqualTo("hello");
    assertThat(rig.status().outbox())
        .singleElement()
        .extracting(Outbox.Queue::trouble)
        .asString()
        .contains("no mail server");

    rig.firn.write(".firn/settings.yaml", "smtp-url: " + server);
    rig.reopen();
    rig.serve();
    rig.soon(() -> assertThat(rig.mail()).containsExactly("hello\nhello"));
  }

  @Test
  void aWebhookHasWhatReceiversOfSnsLookFor() {
    rig.apply(PROJECT.formatted("webhook: '$HTTP/hook'").replace("Subject.$: $, ", ""));
    rig.serve();
    String id = rig.run("tell", "\"hello\"").output().get("MessageId").asText();

    rig.soon(() -> assertThat(rig.http.requests).hasSize(1));
    Stub.Request sent = rig.http.requests.get(0);
    assertThat(sent.headers())
        .containsEntry("x-amz-sns-message-type", "Notification")
        .containsEntry("x-amz-sns-message-id", id)
        .containsEntry("x-amz-sns-topic-arn", "arn:aws:sns:us-east-1:000000000000:ops");
    assertThat(sent.body()).doesNotContain("Subject").containsPattern(":[0-9]{2}[.][0-9]{3}Z");
  }

  @Test
  void aWebhookIsSignedAndTriedUntilItAnswers() throws Exception {
    rig.variables.put("HOOK", rig.http.url() + "/t0ken");
    rig.apply(PROJECT.formatted("webhook: '${env:HOOK}'"));
    rig.http.answers = request -> new Stub.Response(500, "");
    rig.serve();
    long run = rig.run("tell", "\"hello\"").run().id();

    rig.until(
        () ->
            assertThat(rig.status().alerts())
                .singleElement()
                .extracting(Alert::text)
                .asString()
                .contains("${env:HOOK}", "status 500")
                .doesNotContain("t0ken"));
    rig.http.answers = request -> new Stub.Response(200, "");
    rig.reopen();
    rig.serve();
    rig.until(
        () ->
            assertThat(rig.flows().show(run).messages().get(0).deliveries().get(0).sentAtMillis())
                .isNotNull());

    assertThat(rig.status().alerts()).isEmpty();
    assertThat(rig.http.requests)
        .extracting(request -> request.headers().get("webhook-id"))
        .hasSizeGreaterThan(5)
        .containsOnly(rig.flows().show(run).output().get("MessageId").asText());
    Stub.Request sent = Iterables.getLast(rig.http.requests);
    Mac hmac = Mac.getInstance("HmacSHA256");
    hmac.init(
        new SecretKeySpec(
            Base64.getDecoder()
                .decode(
                    Files.readString(rig.firn.root.resolve(".firn/webhook.key"))
                        .strip()
                        .substring("whsec_".length())),
            "HmacSHA256"));
    assertThat(sent.headers().get("webhook-signature"))
        .isEqualTo(
            "v1,"
                + Base64.getEncoder()
                    .encodeToString(
                        hmac.doFinal(
                            String.join(
                                    ".",
                                    sent.headers().get("webhook-id"),
                                    sent.headers().get("webhook-timestamp"),
                                    sent.body())
                                .getBytes(UTF_8))));
    assertThat(ExactJson.parse(sent.body()).get("Message").asText()).isEqualTo("hello");
  }

  @Test
  void aMessageIsNotSentAgainWhileTheDiskIsFull() {
    rig.apply(PROJECT.formatted("webhook: $HTTP/hook"));
    AtomicInteger refusals = new AtomicInteger();
    rig.points =
        point -> {
          if (point == RunPoint.SENT) {
            refusals.set(2);
          } else if (point == RunPoint.DECIDED && refusals.getAndDecrement() > 0) {
            throw new UncheckedIOException(new IOException("No space left on device"));
          }
        };
    rig.serve();

    rig.run("tell", "\"hello\"");

    rig.soon(() -> assertThat(rig.status().outbox()).isEmpty());
    assertThat(rig.http.requests).hasSize(1);
    assertThat(rig.troubles).isNotEmpty();
    rig.expectTrouble(Code.IO_FAILED);
  }

  @Test
  void aStalledWebhookOrARefusedMessageHoldsUpNoOther() {
    CountDownLatch released = new CountDownLatch(1);
    rig.apply(PROJECT.formatted("webhook: [$HTTP/stalls, $HTTP/picky]"));
    rig.http.answers =
        request -> {
          if (request.target().equals("/stalls")) {
            Uninterruptibles.awaitUninterruptibly(released);
          }
          return new Stub.Response(request.body().contains("wrong") ? 400 : 200, "");
        };
    rig.serve();

    rig.run("tell", "\"wrong\"");
    long good = rig.run("tell", "\"good\"").run().id();

    rig.soon(
        () ->
            assertThat(rig.flows().show(good).messages().get(0).deliveries())
                .filteredOn(delivery -> delivery.sentAtMillis() != null)
                .hasSize(1));
    released.countDown();
    rig.pass(Duration.ofDays(3));
    rig.until(() -> assertThat(rig.status().outbox()).isEmpty());
  }
}
