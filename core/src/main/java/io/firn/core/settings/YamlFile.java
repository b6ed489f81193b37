package io.firn.core.settings;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.firn.core.error.Code;
import io.firn.core.error.Place;
import io.firn.core.error.Problem;
import io.firn.core.error.Words;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/** A YAML file as a tree of text, which remembers the line of each key. */
public final class YamlFile {
  private static final int MAX_NODES = 1_000_000;
  private static final int MAX_DEPTH = 32;

  /** Text without quotes, which within a user's own JSON may be a number or a boolean. */
  static final class Unquoted extends TextNode {
    private static final long serialVersionUID = 1;

    Unquoted(String text) {
      super(text);
    }
  }

  private final Path path;
  private final Map<JsonPointer, Long> lines = new HashMap<>();
  private final List<Problem> problems = new ArrayList<>();
  private JsonNode tree = JsonNodeFactory.instance.objectNode();

  private YamlFile(Path path) {
    this.path = path;
  }

  /** Reads a file. One that is not YAML gives an empty tree and a problem. */
  public static YamlFile read(Path path) {
    YamlFile file = new YamlFile(path);
    try (InputStream in = Files.newInputStream(path)) {
      new Compose(LoadSettings.builder().build())
          .composeInputStream(in)
          .map(root -> file.convert(root, JsonPointer.empty(), 0))
          .filter(root -> !root.isNull())
          .ifPresent(root -> file.tree = root);
    } catch (MarkedYamlEngineException e) {
      file.report(
          Place.of(path).atLine(line(e.getProblemMark())),
          "this is not YAML: " + e.getProblem(),
          "check the indentation, and put quotes around values that hold : { [ * or #");
    } catch (YamlEngineException e) {
      file.report(
          Place.of(path), "this is not YAML: " + e.getMessage(), "save it as plain UTF-8 text");
    } catch (IOException e) {
      file.problems.addAll(Problem.of(e));
    }
    return file;
  }

  /** Other text, in quotes only if the first was. */
  public static TextNode retyped(JsonNode first, String text) {
    return first instanceof Unquoted ? new Unquoted(text) : TextNode.valueOf(text);
  }

  public Path path() {
    return path;
  }

  public JsonNode tree() {
    return tree;
  }

  public List<Problem> problems() {
    return problems;
  }

  /** The place of a spot in the tree, or of the nearest one around it that the file has. */
  public Place place(JsonPointer at) {
    for (JsonPointer spot = at; spot != null; spot = spot.head()) {
      Long line = lines.get(spot);
      if (line != null) {
        return Place.of(path).atLine(line);
      }
    }
    return Place.of(path);
  }

  private JsonNode convert(Node node, JsonPointer at, int depth) {
    lines.putIfAbsent(at, line(node.getStartMark()));
    if (depth > MAX_DEPTH || lines.size() > MAX_NODES) {
      throw new YamlEngineException("it nests too deeply, or its aliases expand too far");
    }
    if (node instanceof SequenceNode sequence) {
      ArrayNode array = JsonNodeFactory.instance.arrayNode();
      sequence
          .getValue()
          .forEach(item -> array.add(convert(item, at.appendIndex(array.size()), depth + 1)));
      return array;
    }
    if (node instanceof MappingNode mapping) {
      ObjectNode object = JsonNodeFactory.instance.objectNode();
      for (NodeTuple entry : mapping.getValue()) {
        Place place = Place.of(path).atLine(line(entry.getKeyNode().getStartMark()));
        if (!(entry.getKeyNode() instanceof ScalarNode key)) {
          report(
              place, "a key must be a name", "put quotes around a value that starts with { or [");
        } else if (object.has(key.getValue())) {
          report(place, Words.quote(key.getValue()) + " is given twice", "remove or rename one");
        } else {
          JsonPointer child = at.appendProperty(key.getValue());
          lines.put(child, line(key.getStartMark()));
          object.set(key.getValue(), convert(entry.getValueNode(), child, depth + 1));
        }
      }
      return object;
    }
    // One choice of missing-columns is the word null.
    return node.getTag().equals(Tag.NULL) && !at.toString().endsWith("/missing-columns")
        ? NullNode.instance
        : ((ScalarNode) node).isPlain()
            ? new Unquoted(((ScalarNode) node).getValue())
            : TextNode.valueOf(((ScalarNode) node).getValue());
  }

  private static long line(Optional<Mark> mark) {
    return mark.map(Mark::getLine).orElse(0) + 1L;
  }

  private void report(Place place, String cause, String fix) {
    problems.add(new Problem(Code.BAD_DEFINITION, place, cause, fix));
  }
}
