package io.firn.core.project;

import io.firn.core.error.BadText;
import io.firn.core.error.Words;
import io.firn.core.settings.Setting;

/** A place where files arrive. */
public record StoreDefinition(
    @Setting("A folder, relative to the file that names it.") String url) {
  public StoreDefinition {
    if (url.isBlank() || url.matches("(?s)\\w+://.*|.*\\x00.*")) {
      throw new BadText(
          Words.quote(url) + " is not a local folder, which is the only kind of store",
          "give a folder's path, such as ./landing");
    }
  }
}
