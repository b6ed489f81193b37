package io.firn.server.aws;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.Iterables;
import com.google.common.hash.Hashing;
import io.javalin.http.Context;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A request's Signature Version 4.
 *
 * @param scope the day, the region, the service and the word aws4_request
 */
record Signature(
    String accessKeyId, String scope, List<String> headers, String value, String time) {
  private static final Pattern FORM =
      Pattern.compile(
          "AWS4-HMAC-SHA256 +Credential=([^/]+)/([0-9]{8}/[^/]+/[^/]+/aws4_request),"
              + " *SignedHeaders=([^,]+), *Signature=([0-9a-f]{64})");
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmssX", Locale.ROOT);
  private static final Duration SKEW = Duration.ofMinutes(15);

  /** Reads it, and refuses whatever can be refused without the body. */
  static Signature of(Context request, Instant now) {
    Matcher parts = FORM.matcher(Strings.nullToEmpty(request.header("Authorization")));
    if (!parts.matches()) {
      throw new AwsException(
          "MissingAuthenticationTokenException",
          "The request is not signed with Signature Version 4. 'firn env' prints the keys.");
    }
    Signature signature =
        new Signature(
            parts.group(1),
            parts.group(2),
            Splitter.on(';').splitToList(parts.group(3)),
            parts.group(4),
            Strings.nullToEmpty(request.header("X-Amz-Date")));
    if (!signature.headers.containsAll(List.of("host", "x-amz-target"))
        || !signature.time.matches(
            signature.scope.substring(0, 8) + "T([01][0-9]|2[0-3])([0-5][0-9]){2}Z")) {
      throw new AwsException(
          "IncompleteSignatureException",
          "The signature must cover Host and X-Amz-Target, and X-Amz-Date must be of its day.");
    }
    if (signature.time.compareTo(TIME.format(now.minus(SKEW).atOffset(ZoneOffset.UTC))) < 0
        || signature.time.compareTo(TIME.format(now.plus(SKEW).atOffset(ZoneOffset.UTC))) > 0) {
      throw new AwsException(
          "InvalidSignatureException",
          "Signature expired: "
              + signature.time
              + " is more than 15 minutes from the server's time. Check both clocks.");
    }
    return signature;
  }

  void verify(Context request, byte[] body, String secret) {
    String canonical =
        String.join(
            "\n",
            "POST",
            request.path(),
            Strings.nullToEmpty(request.queryString()),
            headers.stream()
                .map(
                    name ->
                        name
                            + ":"
                            + Collections.list(request.req().getHeaders(name)).stream()
                                .map(each -> CharMatcher.is(' ').trimAndCollapseFrom(each, ' '))
                                .collect(joining(","))
                            + "\n")
                .collect(joining()),
            String.join(";", headers),
            Hashing.sha256().hashBytes(body).toString());
    byte[] signed = ("AWS4" + secret).getBytes(UTF_8);
    for (String part :
        Iterables.concat(
            Splitter.on('/').split(scope),
            List.of(
                String.join(
                    "\n",
                    "AWS4-HMAC-SHA256",
                    time,
                    scope,
                    Hashing.sha256().hashString(canonical, UTF_8).toString())))) {
      signed = Hashing.hmacSha256(signed).hashString(part, UTF_8).asBytes();
    }
    if (!MessageDigest.isEqual(signed, HexFormat.of().parseHex(value))) {
      throw new AwsException(
          "InvalidSignatureException",
          "The signature does not match. Check AWS_SECRET_ACCESS_KEY; 'firn env' prints it.");
    }
  }
}
