package io.firn.core.project;

import io.firn.core.error.BadText;
import io.firn.core.settings.Secret;
import io.firn.core.settings.Setting;
import io.firn.core.settings.Span;
import java.util.Map;

/**
 * An HTTP service that tasks may call: a function at its address, or a connection at any address
 * below its own.
 */
public record Endpoint(
    @Setting("Its HTTP address.") Secret url,
    @Setting("Headers to send with each call, such as Authorization.") Map<String, Secret> headers,
    @Setting(value = "How long a call may take.", otherwise = "15m") Span timeout) {

  public Endpoint {
    url.requireUrl();
    if (timeout.amount() == 0) {
      throw new BadText(
          "no call could meet a 'timeout' of nothing", "give it some time, such as 30s");
    }
  }
}
