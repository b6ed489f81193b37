package io.firn.core.project;

import com.fasterxml.jackson.databind.JsonNode;
import io.firn.core.Choice;
import io.firn.core.Json;
import io.firn.core.settings.Binder;
import io.firn.core.settings.Setting;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How files are loaded. Each option is a key of a load job and a flag of {@code firn load}. */
public record LoadOptions(
    @Setting(value = "How rows join the table.", otherwise = "append") Mode mode,
    @Setting(value = "What a row that cannot be stored as written does.", otherwise = "fail")
        OnBadRow onBadRow,
    @Setting(
            value = "What to do with a path that was loaded before and now has other content.",
            otherwise = "hold")
        OnChangedFile onChangedFile,
    @Setting(
            value = "What to do with content that was loaded before under another path.",
            otherwise = "hold")
        OnSameContent onSameContent,
    @Setting(
            value = "The encoding of text files, such as cp932. A byte order mark overrides it.",
            otherwise = "utf-8")
        Encoding encoding,
    @Setting("The character between CSV fields, or 'tab'. By default it is found from the file.")
        @Nullable Delimiter delimiter,
    @Setting(value = "Make every column of a new table a string.", otherwise = "false")
        boolean allText) {

  /** How rows join the table. */
  public enum Mode implements Choice {
    APPEND
  }

  /** What a bad row does to its file. */
  public enum OnBadRow implements Choice {
    FAIL
  }

  /** Whether a changed file is a mistake, a correction or a new drop. */
  public enum OnChangedFile implements Choice {
    HOLD,
    REPLACE,
    APPEND
  }

  /** Whether a copy is a mistake. */
  public enum OnSameContent implements Choice {
    HOLD,
    LOAD
  }

  /** The flags of {@code firn load} that give these options. */
  public List<String> flags() {
    JsonNode defaults = Json.MAPPER.valueToTree(Binder.defaults(LoadOptions.class));
    List<String> flags = new ArrayList<>();
    for (Map.Entry<String, JsonNode> option : Json.MAPPER.valueToTree(this).properties()) {
      JsonNode value = option.getValue();
      if (!value.equals(defaults.get(option.getKey()))) {
        for (JsonNode item : value.isArray() ? value : List.of(value)) {
          flags.add("--" + option.getKey() + "=" + item.asText());
        }
      }
    }
    return flags;
  }
}
