package io.firn.core;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Firn's names in the form of AWS's. Firn is one account in one region. */
public final class Arns {
  public static final String ACCOUNT = "000000000000";
  public static final String REGION = "us-east-1";

  private static final Pattern TYPED =
      Pattern.compile(":(?:function:|stateMachine:|connection/|job/)([^:/]+)");

  private Arns() {}

  public static String of(String service, String resource) {
    return "arn:aws:" + service + ":" + REGION + ":" + ACCOUNT + ":" + resource;
  }

  public static String ofStateMachine(String name) {
    return of("states", "stateMachine:" + name);
  }

  public static String ofStream(String name) {
    return of("firehose", "deliverystream/" + name);
  }

  public static String ofExecution(String stateMachine, String name) {
    return of("states", "execution:" + stateMachine + ":" + name);
  }

  /**
   * The definition that an ARN means, whatever its account, region, version or alias. A plain name
   * means itself.
   */
  public static String nameIn(String arn) {
    Matcher typed = TYPED.matcher(arn);
    return typed.find()
        ? typed.group(1)
        : arn.startsWith("arn:")
            ? arn.substring(arn.lastIndexOf(':') + 1)
            : arn.replaceFirst(":.*", "");
  }
}
