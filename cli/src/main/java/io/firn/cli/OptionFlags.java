package io.firn.cli;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.firn.core.Choice;
import io.firn.core.Json;
import io.firn.core.error.Place;
import io.firn.core.settings.Binder;
import io.firn.core.settings.Key;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Makes a flag of each key of a record of settings, so that flags and YAML cannot drift apart. */
final class OptionFlags {
  private OptionFlags() {}

  static void addTo(CommandSpec command, Class<?> record) {
    for (Key key : Key.of(record)) {
      boolean isSwitch = key.rawType() == boolean.class;
      String label =
          Choice.class.isAssignableFrom(key.rawType())
              ? String.join("|", Choice.words(key.rawType().asSubclass(Choice.class)))
              : "VALUE";
      String help =
          key.help()
              + key.otherwise()
                  .filter(unused -> !isSwitch)
                  .map(text -> " Default: " + text + ".")
                  .orElse("");
      command.addOption(
          OptionSpec.builder("--" + key.name())
              .type(
                  isSwitch
                      ? boolean.class
                      : key.rawType() == List.class ? String[].class : String.class)
              .paramLabel(label)
              .description(help.replace("%", "%%"))
              .build());
    }
  }

  static <T> T read(CommandSpec command, Class<T> record) {
    return Binder.bind(
        given(command, record),
        record,
        at -> Place.of(at.matches() ? command.qualifiedName() : "--" + at.getMatchingProperty()));
  }

  /** The flags that were given, by key. */
  static ObjectNode given(CommandSpec command, Class<?> record) {
    ObjectNode given = JsonNodeFactory.instance.objectNode();
    Key.of(record).stream()
        .filter(key -> command.commandLine().getParseResult().hasMatchedOption("--" + key.name()))
        .forEach(
            key ->
                given.set(
                    key.name(),
                    Json.MAPPER.valueToTree(command.findOption("--" + key.name()).getValue())));
    return given;
  }
}
