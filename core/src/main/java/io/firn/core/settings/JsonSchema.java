package io.firn.core.settings;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.firn.core.Choice;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.List;
import java.util.stream.Stream;

/** Describes a record of {@link Setting}s as a JSON Schema, for editors. */
public final class JsonSchema {
  private JsonSchema() {}

  public static ObjectNode of(Class<?> record) {
    ObjectNode schema = node().put("$schema", "http://json-schema.org/draft-07/schema#");
    return schema.setAll(describe(record));
  }

  private static ObjectNode describe(Type type) {
    if (type instanceof ParameterizedType generic) {
      Type[] arguments = generic.getActualTypeArguments();
      if (generic.getRawType() == List.class) {
        return anyOf(
            node().put("type", "array").set("items", describe(arguments[0])),
            describe(arguments[0]));
      }
      return node().put("type", "object").set("additionalProperties", describe(arguments[1]));
    }
    Class<?> raw = (Class<?>) type;
    if (raw == JsonText.class) {
      return node().putPOJO("type", List.of("string", "object", "array"));
    }
    if (Key.hasKeys(raw)) {
      return Scalars.canParse(raw)
          ? anyOf(node().put("type", "string"), mapping(raw))
          : mapping(raw);
    }
    if (raw == boolean.class || raw == Boolean.class) {
      return orVariable(node().put("type", "boolean"));
    }
    if (Choice.class.isAssignableFrom(raw)) {
      List<String> words = Choice.words(raw.asSubclass(Choice.class));
      return orVariable(
          node()
              .putPOJO(
                  "enum",
                  Stream.concat(
                          words.stream(),
                          words.contains("null") ? Stream.of(NullNode.instance) : Stream.empty())
                      .toList()));
    }
    return node().putPOJO("type", List.of("string", "number", "boolean"));
  }

  private static ObjectNode mapping(Class<?> record) {
    ObjectNode schema = node().put("type", "object").put("additionalProperties", false);
    ObjectNode properties = schema.putObject("properties");
    for (Key key : Key.of(record)) {
      ObjectNode property = properties.putObject(key.name()).put("description", key.help());
      key.otherwise()
          .ifPresent(text -> property.putPOJO("default", Scalars.parse(key.rawType(), text)));
      property.setAll(describe(key.type()));
      if (key.isRequired()) {
        schema.withArrayProperty("required").add(key.name());
      }
    }
    return schema;
  }

  private static ObjectNode orVariable(ObjectNode schema) {
    return anyOf(schema, node().put("type", "string").put("pattern", "\\$\\{var:"));
  }

  private static ObjectNode anyOf(ObjectNode first, ObjectNode second) {
    ObjectNode schema = node();
    schema.putArray("anyOf").add(first).add(second);
    return schema;
  }

  private static ObjectNode node() {
    return JsonNodeFactory.instance.objectNode();
  }
}
