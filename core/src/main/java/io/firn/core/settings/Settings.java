package io.firn.core.settings;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.CaseFormat;
import com.google.common.net.InetAddresses;
import io.firn.core.ExactJson;
import io.firn.core.error.BadText;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.store.StoreSettings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What differs between machines that run the same project. */
public record Settings(
    @Setting(value = "The address to listen on.", otherwise = "127.0.0.1") String listen,
    @Setting("A PKCS #12 file with the certificate and its key, relative to the home.")
        @Nullable String tlsKeystore,
    @Setting("That file's password.") @Nullable String tlsPassword,
    @Setting(value = "Whether to listen beyond loopback without TLS.", otherwise = "false")
        boolean allowPlainHttp,
    @Setting("Where browsers reach the console, if that is through a proxy or by a name.")
        @Nullable String consoleUrl,
    @Setting("The PostgreSQL database that several servers share, as a JDBC URL. Default: SQLite.")
        @Nullable String stateUrl,
    @Setting("The secret from which all servers of that database derive their keys.")
        @Nullable String sharedKey,
    @Setting(value = "How long a server may be silent before its work moves.", otherwise = "15s")
        Span lease,
    @Setting(value = "How long the audit trail is kept.", otherwise = "400d") Span keepAudit,
    @Setting("The mail server, as smtp://HOST:PORT or smtps://HOST:PORT.") @Nullable String smtpUrl,
    @Setting("The user to log in to it as.") @Nullable String smtpUser,
    @Setting("That user's password.") @Nullable String smtpPassword,
    @Setting(value = "The sender of mail.", otherwise = "firn@localhost") MailAddress smtpFrom,
    @Setting(
            value = "How long ended runs, queries, events and messages are kept.",
            otherwise = "30d")
        Span keepHistory,
    @Setting(value = "How long the results of Athena's API are kept.", otherwise = "1d")
        Span keepResults,
    @Setting(value = "How long a stream knows an Idempotency-Key again.", otherwise = "1d")
        Span keepPutKeys,
    @Setting(value = "The longest that a user's statement may take.", otherwise = "30m")
        Span queryTimeout,
    @Setting("The memory of one query. Default: a tenth of the machine's.")
        @Nullable Size queryMemory,
    @Setting("The disk of one query. Default: an eighth of what is free.")
        @Nullable Size querySpill,
    @Setting("The threads that queries share. Default: one for each core.")
        @Nullable Integer queryThreads,
    @JsonUnwrapped LakeSettings lake,
    @JsonUnwrapped StoreSettings stores,
    @JsonUnwrapped SparkSettings spark) {

  public Settings {
    if (!InetAddresses.isInetAddress(listen)) {
      throw new BadText(
          "'listen' is not an IP address",
          "write one such as 127.0.0.1, or 0.0.0.0 for all of the machine's");
    }
    if (!InetAddresses.forString(listen).isLoopbackAddress()
        && tlsKeystore == null
        && !allowPlainHttp) {
      throw new BadText(
          "'listen' is beyond loopback and there is no TLS, so keys and rows would travel in the"
              + " clear",
          "set 'tls-keystore', or 'allow-plain-http: true' behind a proxy that has TLS");
    }
    if (stateUrl != null) {
      StateUrl unused = StateUrl.parse(stateUrl);
      if (sharedKey == null || sharedKey.length() < 32) {
        throw new BadText(
            "'state-url' needs a 'shared-key' of at least 32 characters",
            "make one with 'openssl rand -hex 32', and give it to every server as FIRN_SHARED_KEY");
      }
    }
    if (lease.duration().toSeconds() < 1 || lease.duration().toMinutes() > 60) {
      throw new BadText(
          "'lease' is not between 1s and 1h", "leave it out, or give one such as 15s");
    }
    if (queryTimeout.amount() == 0 || Objects.equals(queryThreads, 0)) {
      throw new BadText(
          "with a 'query-timeout' or 'query-threads' of 0, no query could run",
          "give more, or leave it out");
    }
    if (consoleUrl != null
        && !consoleUrl.matches(
            "https?://([A-Za-z0-9.-]+|\\[[0-9a-fA-F:]+])(:[0-9]{1,5})?(/[\\w./-]*)?")) {
      throw new BadText(
          "'console-url' is not an address", "write it like https://firn.example.com");
    }
    if (queryMemory != null && queryMemory.bytes() < 32 << 20) {
      throw new BadText("'query-memory' is too little for any query", "give at least 32MB");
    }
    if (smtpUrl != null
        && !smtpUrl.matches("smtps?://([A-Za-z0-9.-]+|\\[[0-9a-fA-F:]+])(:[0-9]{1,5})?/?")) {
      throw new BadText(
          "'smtp-url' is not a mail server's address",
          "write it like smtp://mail.example.com:587, with the user in 'smtp-user'");
    }
  }

  /** Reads a home's {@code settings.yaml}. A variable such as FIRN_SMTP_URL overrides its key. */
  public static Settings read(Path file, Map<String, String> variables) {
    YamlFile yaml = Files.exists(file) ? YamlFile.read(file) : null;
    if (yaml != null && !yaml.problems().isEmpty()) {
      throw new FirnException(yaml.problems());
    }
    JsonNode tree = yaml == null ? ExactJson.object() : yaml.tree();
    Map<JsonPointer, String> overridden = new HashMap<>();
    for (Key key : Key.of(Settings.class)) {
      String variable =
          "FIRN_" + CaseFormat.LOWER_HYPHEN.to(CaseFormat.UPPER_UNDERSCORE, key.name());
      if (!variables.getOrDefault(variable, "").isEmpty() && tree instanceof ObjectNode keys) {
        keys.put(key.name(), variables.get(variable));
        overridden.put(JsonPointer.empty().appendProperty(key.name()), variable);
      }
    }
    return Binder.bind(
        tree,
        Settings.class,
        at ->
            overridden.containsKey(at) || yaml == null
                ? Place.of(overridden.getOrDefault(at, "settings"))
                : yaml.place(at));
  }

  @Override
  public String toString() {
    return "settings";
  }
}
