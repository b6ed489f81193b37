package io.firn.jobs;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Statistics;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A Parquet file whose bounds leave out its NaN, as those of Arrow's writers do. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class NanBoundsTest {
  @AutoClose Rig rig;
  private Path file;

  @BeforeAll
  void write(@TempDir Path root) throws Exception {
    rig = new Rig(root);
    Path plain =
        rig.firn.parquet(
            "plain.parquet",
            "SELECT unnest([1, 2, 3]) AS id, unnest(['1', 'nan', '1']::DOUBLE[]) AS v");
    file =
        rig.firn.write(
            "lake/in/a.parquet",
            Files.readAllBytes(Footers.change(plain, NanBoundsTest::boundByOne)));
    rig.apply(
        """
        stores: {lake: {url: lake}}
        jobs:
          crawl: {crawl: {from: lake/in/, database: db, table: crawled}}
          read: {sql: {files: {f: lake/in/}, run: 'SELECT id FROM f WHERE v = 1', into: db.read}}
        """);
    rig.serve();
    assertThat(rig.run("crawl", "{}").run().failure()).isNull();
  }

  private static void boundByOne(FileMetaData footer) {
    byte[] one = ByteBuffer.allocate(Double.BYTES).order(LITTLE_ENDIAN).putDouble(1).array();
    footer
        .getRow_groups()
        .get(0)
        .getColumns()
        .get(1)
        .getMeta_data()
        .setStatistics(new Statistics().setNull_count(0).setMin_value(one).setMax_value(one));
    footer.setCreated_by("parquet-cpp-arrow version 25.0.1");
  }

  @ParameterizedTest
  @CsvSource({
    "v = 1, 1 3",
    "1 = v, 1 3",
    "v < 3, 1 3",
    "v > 0, 1 3",
    "v >= 1, 1 3",
    "v <> 1, 2",
    "NOT v < 3, 2",
    "is_nan(v), 2",
    "v <= (SELECT avg(v) FROM db.crawled WHERE id <> 2), 1 3"
  })
  void aTableOfItGivesTheRightRows(String condition, String ids) {
    assertThat(rig.firn.rows("SELECT id FROM db.crawled WHERE " + condition + " ORDER BY id"))
        .isEqualTo(List.of(ids.split(" ")));
  }

  @Test
  void aJobOnItGivesTheRightRows() {
    assertThat(rig.run("read", "{}").run().failure()).isNull();
    assertThat(rig.firn.rows("SELECT id FROM db.read ORDER BY id")).containsExactly("1", "3");
  }

  @Test
  void aLoadOfItChecksTheNan() {
    String table =
        rig.firn.table("columns: {id: int, v: double}, checks: ['ColumnValues \"v\" < 3']");
    rig.firn.load(table, file, "on-bad-row=reject");
    assertThat(rig.firn.rows("SELECT id FROM " + table + " ORDER BY id")).containsExactly("1", "3");
  }
}
