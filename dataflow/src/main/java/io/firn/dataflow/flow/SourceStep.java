package io.firn.dataflow.flow;

import static io.firn.core.type.Scalar.BIGINT;
import static io.firn.core.type.Scalar.DATE;
import static io.firn.core.type.Scalar.INT;
import static io.firn.core.type.Scalar.STRING;
import static io.firn.core.type.Scalar.TIMESTAMP;
import static io.firn.core.type.Scalar.UNKNOWN;
import static io.firn.sql.tree.Exprs.anyOf;
import static io.firn.sql.tree.Exprs.either;
import static io.firn.sql.tree.Exprs.ifElse;
import static io.firn.sql.tree.Exprs.isNull;
import static io.firn.sql.tree.Exprs.onlyIf;
import static io.firn.sql.tree.Exprs.truth;
import static io.firn.sql.tree.Exprs.tryCast;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.firn.core.Glob;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Words;
import io.firn.core.type.ArrayType;
import io.firn.core.type.DataType;
import io.firn.core.type.Field;
import io.firn.core.type.StructType;
import io.firn.dataflow.expression.Constants;
import io.firn.dataflow.expression.Expressions;
import io.firn.dataflow.expression.FlowCasts;
import io.firn.dataflow.expression.FlowColumn;
import io.firn.dataflow.script.FlowTypes;
import io.firn.dataflow.script.ScriptParser;
import io.firn.dataflow.script.Syntax;
import io.firn.sql.convert.Conversion;
import io.firn.sql.convert.Spelling;
import io.firn.sql.convert.ValueRules;
import io.firn.sql.tree.Expr;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gives a source's columns their types, by the rules of loads or by the script's formats. A value
 * that does not convert is null, and its row is a finding.
 */
final class SourceStep {
  /** They say where the rows are, or how to fetch them. The job's binding says that instead. */
  static final Set<String> ADDRESS =
      Set.of(
          "store",
          "format",
          "subformat",
          "container",
          "fileSystem",
          "folderPath",
          "databaseType",
          "database",
          "schemaName",
          "tableName",
          "entity",
          "entityPath",
          "resourceName",
          "manifestType",
          "manifestName",
          "corpusStore",
          "corpusPath",
          "adlsgen2_fileSystem",
          "local",
          "staged",
          "batchSize",
          "timeout",
          "httpMethod",
          "requestInterval",
          "compressionLevel");

  /** The same for sources alone, and what Firn finds out from a file by itself. */
  private static final Set<String> FETCHING =
      Set.of(
          "isolationLevel",
          "responseFormat",
          "paginationRules",
          "queryParameters",
          "compressionType",
          "compressionCodec",
          "documentForm",
          "multiLineRow",
          "useSchema");

  private final StepArguments step;
  private final List<Syntax.Declared> declared;
  private final Map<DataType, List<String>> formats;
  private final Optional<String> fileColumn;
  private final Optional<DataType> wholeType;
  private final Optional<DataType> fractionType;
  final FlowSource source;

  SourceStep(StepArguments step) {
    this.step = step;
    step.ignore(Sets.union(ADDRESS, FETCHING));
    this.declared =
        step.declared("output").stream()
            .map(
                column ->
                    new Syntax.Declared(
                        column.name(), shaped(column.type()), column.format(), column.at()))
            .toList();
    this.formats =
        Map.of(DATE, step.texts("dateFormats"), TIMESTAMP, step.texts("timestampFormats"));
    this.fileColumn = step.text("rowUrlColumn");
    this.wholeType =
        step.parsed(
            "preferredIntegralType", name -> ScriptParser.type(step.written.at().source(), name));
    this.fractionType =
        step.parsed(
            "preferredFractionalType", name -> ScriptParser.type(step.written.at().source(), name));
    List<String> wildcards = step.texts("wildcardPaths");
    List<String> named =
        step.text("fileName").filter(name -> !name.isEmpty()).map(Glob::escape).stream().toList();
    this.source =
        new FlowSource(
            step.name(),
            step.written.at(),
            declared.stream()
                .map(column -> new Field(column.name(), column.type().withLeaves(SourceStep::read)))
                .toList(),
            this::isUnformatted,
            step.flag("allowSchemaDrift") || declared.isEmpty(),
            step.flag("inferDriftedColumnTypes"),
            step.flag("validateSchema"),
            step.flag("ignoreNoFilesFound"),
            wildcards.isEmpty() ? named : wildcards,
            time("modifiedAfter"),
            time("modifiedBefore"),
            step.option("query").isPresent(),
            step.number("skipLines").orElse(0L),
            FlowDialect.of(step));
    step.finish();
  }

  private boolean isUnformatted(int index) {
    if (index >= declared.size()) {
      return wholeType.isEmpty() && fractionType.isEmpty();
    }
    Syntax.Declared column = declared.get(index);
    return column.format() == null && formats.getOrDefault(column.type(), List.of()).isEmpty();
  }

  StreamRows compile() {
    SourceRows read = step.surroundings.read(source);
    List<StreamRows> parts =
        read.parts().stream().map(part -> converted(read.columns(), part)).toList();
    StreamRows rows = parts.size() == 1 ? parts.get(0) : UnionStep.of(step, parts, false);

    List<Expr> failures = new ArrayList<>();
    List<Expr> messages = new ArrayList<>();
    List<Expr> shown = new ArrayList<>();
    for (FlowColumn column : rows.columns) {
      Expr isLost = rows.marks.remove(mark(Mark.Sort.IS_LOST, shown.size()));
      Expr lost = rows.marks.remove(mark(Mark.Sort.LOST, shown.size()));
      Expr value = Conversion.shown(column.value());
      shown.add(lost == null ? value : either(lost, value));
      if (lost != null) {
        failures.add(requireNonNull(isLost));
        messages.add(
            ColumnSteps.unfit(
                column.name(), lost, column.value().type(), hintFor(column.value().type())));
      }
    }
    if (!failures.isEmpty()) {
      rows.check(
          step.written,
          source.validates() ? "validateSchema" : step.name(),
          source.validates(),
          anyOf(failures),
          StreamRows.sentences(messages),
          shown);
      rows.tag(
          new Mark(Mark.Sort.REMARK, step.name()), anyOf(failures), StreamRows.sentences(messages));
    }
    fileColumn.ifPresent(
        name -> rows.put(List.of(step.column(name, requireNonNull(rows.marks.get(Mark.FILE))))));
    return rows;
  }

  private static String hintFor(DataType type) {
    if (type.isTime()) {
      return " (the source's 'date-format' can name its form)";
    }
    return type.isNumber() && !type.isWhole()
        ? " (the source's 'decimal-mark' can name its form)"
        : "";
  }

  private StreamRows converted(List<Field> fields, SourceRows.Piece part) {
    StreamRows rows = new StreamRows(step.stages, part.relation());
    rows.order = part.order().stream().map(StreamRows::ascending).toList();
    List<Expr> written = rows.add(part.values());
    List<FlowColumn> columns = new ArrayList<>();
    for (Field field : fields) {
      int i = columns.size();
      columns.add(
          new FlowColumn(
              field.name(),
              List.of(step.name()),
              FlowCasts.adopt(convert(i, field, written.get(i), part.spellings().get(i))),
              i >= declared.size()));
    }
    rows.columns = rows.compute(columns);
    Map<Mark, Expr> marks = new LinkedHashMap<>(Map.of(Mark.FILE, part.file()));
    marks.put(Mark.LINE, part.line());
    for (int i = 0; i < fields.size(); i++) {
      Expr value = rows.columns.get(i).value();
      DataType from = written.get(i).type();
      if (from != UNKNOWN && !from.equals(value.type())) {
        Expr isLost = ifElse(isNull(value), ValueRules.isLost(written.get(i), value), truth(false));
        marks.put(mark(Mark.Sort.IS_LOST, i), isLost);
        marks.put(mark(Mark.Sort.LOST, i), onlyIf(isLost, Conversion.shown(written.get(i))));
      }
    }
    Iterator<Expr> computed = rows.add(List.copyOf(marks.values())).iterator();
    marks.keySet().forEach(mark -> rows.marks.put(mark, computed.next()));
    return rows;
  }

  private Expr convert(int index, Field field, Expr written, Spelling spelling) {
    Syntax.Declared column = index < declared.size() ? declared.get(index) : null;
    DataType type =
        (column == null ? preferred(field.type(), written) : column.type())
            .withLeaves(leaf -> leaf == UNKNOWN ? STRING : leaf);
    if (written.type().equals(type)) {
      return written;
    }
    DataType stored = type.withLeaves(SourceStep::read);
    if (!ValueRules.canConvert(written.type(), stored)) {
      throw new FirnException(
          Code.COLUMNS_DIFFER,
          column == null ? step.written.at() : column.at(),
          "the column "
              + Words.quote(field.name())
              + " is "
              + FlowTypes.name(written.type())
              + ", and cannot be read as "
              + FlowTypes.name(type),
          "declare it as it is");
    }
    Expr plain = ValueRules.convert(written, stored, spelling);
    Expr value = stored.equals(type) ? plain : tryCast(plain, type);
    if (column == null || written.type() != STRING || type == STRING) {
      return value;
    }
    if (column.format() != null) {
      return Expressions.placed(column, () -> FlowCasts.to(written, type, column.format()));
    }
    for (String format : Lists.reverse(formats.getOrDefault(type, List.of()))) {
      value = either(Expressions.placed(column, () -> FlowCasts.to(written, type, format)), value);
    }
    return value;
  }

  private DataType preferred(DataType found, Expr written) {
    return written.type() == STRING && found.isNumber()
        ? (found.isWhole() ? wholeType : fractionType).orElse(found)
        : found;
  }

  /**
   * Data Factory writes an object whose fields it has not seen as {@code ({} as string)}. That
   * stays JSON text.
   */
  private static DataType shaped(DataType type) {
    if (type instanceof StructType struct) {
      return struct.names().contains("")
          ? STRING
          : new StructType(
              struct.fields().stream()
                  .map(part -> new Field(part.name(), shaped(part.type())))
                  .toList());
    }
    return type instanceof ArrayType array ? new ArrayType(shaped(array.element())) : type;
  }

  /** The type of a table that a value is read in. */
  static DataType read(DataType leaf) {
    return leaf == UNKNOWN ? STRING : leaf.isWhole() && leaf != BIGINT ? INT : leaf;
  }

  private @Nullable Instant time(String option) {
    return step.option(option)
        .map(
            written -> {
              Syntax time = new Syntax.Call("toTimestamp", List.of(written), written.at());
              JsonNode value = Constants.json(time, step.constants);
              if (value.isNull()) {
                throw written.wrong(
                    option + " is not a timestamp", "write toTimestamp('2024-01-31 00:00:00')");
              }
              return LocalDateTime.parse(value.asText().replace(' ', 'T'))
                  .toInstant(ZoneOffset.UTC);
            })
        .orElse(null);
  }

  private static Mark mark(Mark.Sort sort, int column) {
    return new Mark(sort, Integer.toString(column));
  }
}
