package io.firn.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import io.firn.core.ExactJson;
import io.firn.core.Progress;
import io.firn.core.TableName;
import io.firn.ingest.Receipt;
import io.firn.jobs.TestFirn.Route;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Loads of files in {@code key=value} folders. */
@ParameterizedClass
@EnumSource(Route.class)
class KeyFoldersTest {
  @Parameter Route route;
  @AutoClose TestFirn firn;

  @BeforeEach
  void open(@TempDir Path root) {
    firn = new TestFirn(root, route);
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "jsonl", "parquet"})
  void giveANewTableColumns(String format) throws Exception {
    firn.load(
        "db.t",
        List.of(
            file(format, "in/day=2027-01-31/Shop Name=a%2Fb/n=7", 1),
            file(format, "in/day=2027-02-01/Shop Name=__HIVE_DEFAULT_PARTITION__/n=8", 2)));
    firn.load("db.t", file(format, "in/day=2027-02-02/Shop Name=c/n=9", 3));

    assertThat(firn.columnsOf("db.t"))
        .isEqualTo("id bigint, note string, day date, shop_name string, n bigint");
    assertThat(firn.rows("SELECT * FROM db.t ORDER BY id"))
        .containsExactly("1|x|2027-01-31|a/b|7", "2|x|2027-02-01|NULL|8", "3|x|2027-02-02|c|9");
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "jsonl", "parquet"})
  void fillDeclaredColumnsThatAFileLacks(String format) throws Exception {
    firn.apply(
        "tables: {db.t: {columns: {day: date, id: bigint, rate: 'decimal(9,3)', note: string}}}");

    Receipt receipt =
        firn.load(
            "db.t",
            file(format, "day=20270131/rate=1.500/note=y/hour=03/more", 1),
            "decimal-mark=comma");

    assertThat(firn.rows("SELECT * FROM db.t")).containsExactly("2027-01-31|1|1.500|x");
    assertThat(receipt.notes()).singleElement().asString().contains("no column", "'hour'");

    firn.load("db.t", file(format, "day=2027-02-01/rate=2/hour=04", 2), "new-columns=add");
    assertThat(firn.rows("SELECT hour FROM db.t ORDER BY id")).containsExactly("NULL", "04");

    assertThat(firn.refusal("db.t", file(format, "day=soon/rate=2/hour=04", 3)).cause())
        .contains("'soon'", "date");
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "jsonl", "parquet"})
  void arePartOfKeysAndOfReplayedRejects(String format) throws Exception {
    String table =
        "tables: {db.t: {columns: {shop: string, id: bigint, note: string}, key: [shop, id]%s}}";
    firn.apply(table.formatted(", checks: ['ColumnValues \"id\" < 2']"));
    List<Path> files =
        List.of(file(format, "shop=a", 1), file(format, "shop=b", 1), file(format, "shop=c", 2));

    firn.load("db.t", files, "mode=upsert", "on-same-content=load", "on-bad-row=reject");
    firn.apply(table.formatted(""));
    firn.firn.replay(TableName.parse("db.t"), ExactJson.object(), Progress.NONE);

    assertThat(firn.rows("SELECT * FROM db.t ORDER BY 1"))
        .containsExactly("a|1|x", "b|1|x", "c|2|x");
  }

  @Test
  void ownValuesComeFirstAndHaveASayInTheType() {
    firn.load(
        "db.t",
        List.of(
            firn.write("k=1/a.csv", "id,k\n1,1.75\n"),
            firn.write("k=2/b.csv", "id\n2\n"),
            firn.write("k=3/c.jsonl", "{\"id\": 3}\n{\"id\": 4, \"k\": 4.5}\n")));

    assertThat(firn.rows("SELECT k FROM db.t ORDER BY id"))
        .containsExactly("1.75", "2.00", "3.00", "4.50");
  }

  @Test
  void aFileWithNoHeaderMayHaveTheirColumnsOrNot() {
    firn.apply("tables: {db.t: {columns: {shop: string, id: int, n: int}}}");

    firn.load(
        "db.t",
        List.of(firn.write("shop=a/1.csv", "1,5\n"), firn.write("shop=a/2.csv", "b,2,6\n")),
        "header-line=0");

    assertThat(firn.rows("SELECT * FROM db.t ORDER BY id")).containsExactly("a|1|5", "b|2|6");
  }

  @Test
  void aKeyOfFewFilesIsNotLostInSilence() throws Exception {
    Receipt receipt =
        firn.load(
            "db.t",
            List.of(
                file("csv", "smb-share:server=nas", 1),
                file("csv", "b", 2),
                file("csv", "k=v", 3)));

    assertThat(firn.rows("SELECT * FROM db.t ORDER BY id")).containsExactly("1|x", "2|x");
    assertThat(receipt.loads().get(2).problem().cause()).contains("its folders give 'k'");
  }

  private Path file(String format, String folder, int id) throws IOException, SQLException {
    Files.createDirectories(firn.root.resolve(folder));
    String name = folder + "/part." + format;
    return switch (format) {
      case "csv" -> firn.write(name, "id,note\n" + id + ",x\n");
      case "jsonl" -> firn.write(name, "{\"id\": " + id + ", \"note\": \"x\"}\n");
      default -> firn.parquet(name, "SELECT " + id + "::BIGINT AS id, 'x' AS note");
    };
  }
}
