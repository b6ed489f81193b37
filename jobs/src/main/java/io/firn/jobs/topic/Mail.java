package io.firn.jobs.topic;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import io.firn.core.event.Message;
import io.firn.core.settings.Settings;
import jakarta.mail.Message.RecipientType;
import jakarta.mail.MessagingException;
import jakarta.mail.SendFailedException;
import jakarta.mail.Session;
import jakarta.mail.Transport;
import jakarta.mail.internet.InternetAddress;
import jakarta.mail.internet.MimeMessage;
import java.io.IOException;
import java.net.URI;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;

/** Plain-text mail to one address, over one connection. */
final class Mail implements Channel {
  private static final String TIMEOUT_MILLIS = "30000";

  private final Settings settings;
  private final String to;
  private final String domain;
  private final Session smtp;
  private final Transport transport;

  Mail(Settings settings, String to) throws IOException {
    this.settings = settings;
    this.to = to;
    this.domain = settings.smtpFrom().text().replaceFirst(".*@", "");
    URI server = URI.create(requireNonNull(settings.smtpUrl()));
    boolean isTls = server.getScheme().equals("smtps");
    boolean isLocal = String.valueOf(server.getHost()).matches("localhost|127\\.[0-9.]+|\\[::1]");
    Properties properties = new Properties();
    properties.putAll(
        Map.of(
            "mail.smtp.ssl.enable", String.valueOf(isTls),
            "mail.smtp.starttls.enable", String.valueOf(!isLocal),
            // A password never crosses the network in the clear.
            "mail.smtp.starttls.required",
                String.valueOf(!isTls && !isLocal && settings.smtpUser() != null),
            "mail.smtp.localhost", domain,
            "mail.smtp.connectiontimeout", TIMEOUT_MILLIS,
            "mail.smtp.timeout", TIMEOUT_MILLIS,
            "mail.smtp.writetimeout", TIMEOUT_MILLIS));
    this.smtp = Session.getInstance(properties);
    try {
      this.transport = smtp.getTransport("smtp");
      transport.connect(
          server.getHost(), server.getPort(), settings.smtpUser(), settings.smtpPassword());
    } catch (MessagingException e) {
      throw unreachable(e);
    }
  }

  @Override
  public Optional<String> send(Message message) throws IOException {
    MimeMessage mail =
        new MimeMessage(smtp) {
          // The same for every attempt, so that a mailbox can drop a repeat.
          @Override
          protected void updateMessageID() throws MessagingException {
            setHeader("Message-ID", "<" + message.id() + "@" + domain + ">");
          }
        };
    try {
      mail.setFrom(new InternetAddress(settings.smtpFrom().text()));
      mail.setRecipient(RecipientType.TO, new InternetAddress(to));
      mail.setSubject(
          requireNonNullElse(message.subject(), "A message on " + message.topic())
              .replaceAll("\\p{Cntrl}+", " "),
          "UTF-8");
      mail.setHeader(
          "Date",
          DateTimeFormatter.RFC_1123_DATE_TIME.format(
              Instant.ofEpochMilli(message.atMillis()).atOffset(ZoneOffset.UTC)));
      mail.setHeader("Auto-Submitted", "auto-generated");
      mail.setText(requireNonNullElse(message.mailText(), message.text()), "UTF-8");
      transport.sendMessage(mail, mail.getAllRecipients());
      return Optional.empty();
    } catch (SendFailedException e) {
      return Optional.of(
          "the mail server refused it: "
              + String.valueOf(Throwables.getRootCause(e).getMessage()).strip());
    } catch (MessagingException e) {
      throw unreachable(e);
    }
  }

  private IOException unreachable(MessagingException e) {
    return new IOException(
        "the mail server "
            + settings.smtpUrl()
            + " failed: "
            + String.valueOf(Throwables.getRootCause(e).getMessage()).strip(),
        e);
  }

  @Override
  public void close() {
    try {
      transport.close();
    } catch (MessagingException alreadyGone) {
      // Each message has had its own answer.
    }
  }
}
