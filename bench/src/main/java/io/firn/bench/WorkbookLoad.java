package io.firn.bench;

import static com.google.common.base.Preconditions.checkState;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.dhatim.fastexcel.Workbook;
import org.dhatim.fastexcel.Worksheet;
import org.dhatim.fastexcel.reader.ReadableWorkbook;
import org.dhatim.fastexcel.reader.Row;

/** Orders in a workbook, against the same rows as CSV and against merely reading its cells. */
record WorkbookLoad() implements Case {
  private static final Orders ORDERS = new Orders();

  @Override
  public List<Finding> run(Bench bench) throws Exception {
    long rows = bench.plan().scaled(300_000);
    Path csv = bench.fileOfRows(ORDERS, rows);
    Path workbook = bench.kept(csv.getFileName() + ".xlsx", file -> write(bench, csv, file));
    Race race = new Race(1, bench.plan().rounds());
    List<TableSpec> tables =
        IntStream.range(0, 2 * race.laps())
            .mapToObj(i -> ORDERS.table("load_" + i, List.of()))
            .toList();
    bench.firn().apply(Project.of(tables));
    List<Times> times;
    try (FirnServer server = new FirnServer(bench.firn())) {
      times =
          race.run(
              round -> () -> server.load(tables.get(2 * round).name(), workbook),
              round -> () -> server.load(tables.get(2 * round + 1).name(), csv),
              round -> () -> readCells(workbook, rows));
    }
    bench.verify(
        ORDERS,
        List.of(csv),
        "firn." + tables.get(tables.size() - 2).name(),
        "firn." + tables.get(tables.size() - 1).name());

    String work = rows + " orders in a workbook";
    Times firn = times.get(0);
    return List.of(
        Finding.withoutTarget(
            work,
            "Firn " + firn + "; fastexcel-reader " + times.get(2),
            firn.median() / times.get(2).median(),
            "× the time to read its cells"),
        Finding.withoutTarget(
            work,
            "Firn " + firn + "; as CSV " + times.get(1),
            firn.median() / times.get(1).median(),
            "× the CSV's time"));
  }

  private static void readCells(Path file, long orders) throws IOException {
    try (ReadableWorkbook workbook = new ReadableWorkbook(file.toFile());
        Stream<Row> rows = workbook.getFirstSheet().openStream()) {
      long cells = rows.mapToLong(Row::getPhysicalCellCount).sum();
      // Only the note may be empty.
      checkState(cells > orders * (ORDERS.columns().size() - 1), "read only %s cells", cells);
    }
  }

  /** As Excel saves them: shared strings, and dates as numbers with a format. */
  private static void write(Bench bench, Path csv, Path file) throws IOException, SQLException {
    List<Column> columns = ORDERS.columns();
    try (Statement statement = bench.duckDb().connection().createStatement();
        ResultSet orders =
            statement.executeQuery(
                "FROM " + ORDERS.duckDbScan(List.of(csv)) + " ORDER BY order_id");
        OutputStream out = Files.newOutputStream(file);
        Workbook workbook = new Workbook(out, "Firn", "1.0")) {
      Worksheet sheet = workbook.newWorksheet("Orders");
      for (int column = 0; column < columns.size(); column++) {
        sheet.value(0, column, columns.get(column).name());
      }
      for (int row = 1; orders.next(); row++) {
        for (int column = 0; column < columns.size(); column++) {
          switch (columns.get(column).type()) {
            case "string" -> {
              String text = orders.getString(column + 1);
              if (text != null) {
                sheet.value(row, column, text);
              }
            }
            case "date" -> {
              sheet.value(row, column, orders.getObject(column + 1, LocalDate.class));
              sheet.style(row, column).format("yyyy-mm-dd").set();
            }
            case "timestamp" -> {
              sheet.value(row, column, orders.getObject(column + 1, LocalDateTime.class));
              sheet.style(row, column).format("yyyy-mm-dd hh:mm:ss").set();
            }
            default -> sheet.value(row, column, (Number) orders.getObject(column + 1));
          }
        }
      }
    }
  }
}
