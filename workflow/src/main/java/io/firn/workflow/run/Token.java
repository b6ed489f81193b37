package io.firn.workflow.run;

import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Words;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A task token: where the task is, and a secret that only its holder knows. */
record Token(long run, long strand, String secret) {
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final Pattern FORM = Pattern.compile("([0-9]{1,18})-([0-9]{1,18})-([0-9a-f]{32})");

  static Token create(long run, long strand) {
    byte[] secret = new byte[16];
    RANDOM.nextBytes(secret);
    return new Token(run, strand, HexFormat.of().formatHex(secret));
  }

  static Token parse(String text) {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches()) {
      throw new FirnException(
          Code.BAD_CALL,
          Place.of("task token"),
          Words.quote(text) + " is not a task token",
          "pass the value of $$.Task.Token as it came");
    }
    return new Token(
        Long.parseLong(parts.group(1)), Long.parseLong(parts.group(2)), parts.group(3));
  }

  @Override
  public String toString() {
    return run + "-" + strand + "-" + secret;
  }
}
