package io.firn.ingest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.firn.core.Json;
import io.firn.core.TableName;
import io.firn.core.project.TableDefinition;
import io.firn.engine.Queries;
import io.firn.ingest.read.DataReader;
import io.firn.lake.Layout;
import io.firn.lake.NewFile;
import io.firn.sql.quality.Quality;
import java.util.List;

/** Shows a dry run's rows, and the table definition to keep. */
final class Previews {
  private Previews() {}

  static Receipt.Preview of(
      TableName name,
      Layout layout,
      List<NewFile> files,
      List<DataReader> readers,
      Queries queries) {
    return new Receipt.Preview(
        readers.stream().map(reader -> reader.file().place() + ": " + reader.dialect()).toList(),
        yaml(name, layout.definition()),
        layout.definition().fields(),
        queries.rows(
            "SELECT * FROM primary LIMIT 10",
            new Queries.Draft(Quality.PRIMARY, layout, files, null, false)));
  }

  // JSON's quoting is YAML's too.
  private static String yaml(TableName name, TableDefinition table) {
    StringBuilder text = new StringBuilder("tables:\n  " + name + ":\n    columns:\n");
    table
        .columns()
        .forEach(
            (column, definition) -> {
              String type = definition.type().toString();
              String plain = type.matches("[\\w(),<> ]+") ? type : Json.write(type);
              text.append("      ")
                  .append(
                      column.matches("[\\p{L}\\p{N}_]+") && !column.equals("null")
                          ? column
                          : Json.write(column))
                  .append(": ")
                  .append(
                      definition.aliases().isEmpty()
                          ? plain
                          : "{ type: "
                              + Json.write(type)
                              + ", aliases: "
                              + Json.write(definition.aliases())
                              + " }")
                  .append('\n');
            });
    JsonNode defaults = Json.MAPPER.valueToTree(TableDefinition.empty());
    Json.MAPPER
        .<ObjectNode>valueToTree(table)
        .without("columns")
        .forEachEntry(
            (key, value) ->
                text.append(
                    value.equals(defaults.get(key)) ? "" : "    " + key + ": " + value + "\n"));
    return text.toString();
  }
}
