package io.firn.core.project;

import io.firn.core.error.BadText;
import io.firn.core.settings.MailAddress;
import io.firn.core.settings.Secret;
import io.firn.core.settings.Setting;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Who hears the messages of a topic. */
public record TopicDefinition(
    @Setting("Mail addresses.") List<MailAddress> email,
    @Setting("HTTP addresses, each sent a signed POST.") List<Secret> webhook,
    @Setting("The key that signs them, as ${env:NAME}. Default: the home's webhook.key.")
        @Nullable Secret secret) {

  public TopicDefinition {
    webhook.forEach(Secret::requireUrl);
    if (secret != null && !secret.hasReference()) {
      throw new BadText(
          "a 'secret' that is written out would be stored and shown",
          "write ${env:NAME}, and set that variable where Firn runs");
    }
  }
}
