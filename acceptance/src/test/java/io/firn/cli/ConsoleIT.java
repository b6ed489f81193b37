package io.firn.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableMap;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.assertions.LocatorAssertions;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import io.firn.core.state.Home;
import io.firn.jobs.Activity;
import io.firn.jobs.Seams;
import io.firn.jobs.access.Keys;
import io.firn.server.Server;
import io.firn.testbed.Chromium;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Uses the console in Chromium, on a server that has the examples of three scenarios. */
class ConsoleIT {
  private static final String MARKUP = "<img src=x onerror=alert(1)>";

  @TempDir static Path folder;
  private static Chromium chromium;
  private static Server server;
  private static Terminal terminal;
  private static URI address;

  @AutoClose Visitor visitor;

  @BeforeAll
  static void start() throws IOException {
    PlaywrightAssertions.setDefaultAssertionTimeout(60_000);
    terminal = new Terminal(folder);
    server = new Server(Home.create(folder.resolve(".firn")), Seams.real());
    address = server.start(0, Activity.UNHEARD);
    for (String example : List.of("orders", "nightly", "hires")) {
      FileUtils.copyDirectory(
          Path.of(System.getProperty("firn.root"), "examples", example).toFile(),
          folder.resolve(example).toFile());
    }
    change("orders/orders.asl.json", "\"IntervalSeconds\": 60", "\"IntervalSeconds\": 1");
    // The graph and its rule are to be built by hand, and the topic is the other example's.
    change("nightly/firn.yaml", "(?s)workflows:.*", "");
    terminal.write(
        "own/firn.yaml",
        """
        project: own
        streams: {clicks: {into: web.clicks, flush-every: 1h}}
        tables:
          web.clicks: {columns: {id: int}}
          default.days: {columns: {day: date, note: string}}
        jobs:
          shout: {command: {run: [sh, -c, 'echo "%s"; exit 3']}}
          gate: {command: {run: [sh, -c, 'test -e open || exec sleep 600']}}
          refill: {load: {from: drops/, into: default.stock, mode: overwrite, engine: duckdb}}
        stores: {drops: {url: drops}}
        workflows: {owned: {graph: {first: {job: gate}}}}
        rules:
          dropped: {files: drops/*.csv, start: refill}
          weekly-schedule: {schedule: rate(900 days), start: shout}
        principals: {reader: {allow: [read table/web.*]}}
        """
            .formatted(MARKUP));
    for (String project : List.of("orders", "nightly", "hires", "own")) {
      terminal.ok("apply", "--yes", "--project", project);
    }
    chromium = new Chromium();
  }

  private static void change(String file, String pattern, String replacement) throws IOException {
    terminal.write(file, Files.readString(folder.resolve(file)).replaceFirst(pattern, replacement));
  }

  @AfterAll
  static void stop() throws IOException {
    try (Server unused = server) {
      chromium.close();
    }
  }

  @BeforeEach
  void signIn() throws IOException {
    visitor = new Visitor(chromium.newProfile(), address);
    visitor.page.navigate(server.consoleLink());
    visitor.sees("Latest runs");
  }

  @Test
  void aGraphIsBuiltByClickingAppliedAndWatched() throws IOException {
    visitor.follow("Pipelines");
    visitor.follow("New graph");
    visitor.type("Graph's name", "nightly");
    addStep("export-sales (job)", "export");
    visitor.type("Retries", "2");
    addStep("total-by-day (job)", "total");
    connect("export", "total");
    addStep("crawl-totals (job)", "crawl");
    connect("total", "crawl");
    addStep("ops (topic)", "alert");
    connect("export", "alert");
    visitor.choose("ALL or ANY for export", "ANY");
    visitor.choose("Outcome of export", "failed");
    connect("total", "alert");
    visitor.choose("Wait for a step", "crawl");
    visitor.type("Schedule", "cron(0 2 * * ? *)");
    visitor.type("Time zone", "Asia/Tokyo");
    visitor.press("Add a property");
    visitor.type("Property", "least_quantity");
    visitor.type("Value", "1");
    visitor.sees("least_quantity: 1");

    assertThat(visitor.download("Download"))
        .isEqualTo(
            """
            workflows:
              nightly:
                graph:
                  export: {job: export-sales, retry: 2}
                  total: {job: total-by-day, after: [export]}
                  crawl: {job: crawl-totals, after: [total]}
                  alert:
                    topic: ops
                    after-any: [export.failed, total.failed, crawl.failed]
                properties: {least_quantity: 1}
            rules:
              nightly-schedule: {schedule: 'cron(0 2 * * ? *)', start: nightly, zone: Asia/Tokyo}
            """);
    visitor.press("Review and apply");
    visitor.sees("+ workflow nightly", "+ rule nightly-schedule");
    visitor.press("Apply");
    visitor.sees("Owner: API");
    start("{\"scheduled_date\": \"2027-01-02\"}");

    expect(heading()).containsText("Succeeded");
    expect(visitor.node("alert")).containsText("skipped");
    visitor.node("export").click();
    expect(visitor.card("Step export")).containsText("wrote 6 rows to lake/exports/sales/");
    assertThat(terminal.ok("sql", "--format", "csv", "SELECT sum(sales) AS n FROM reports.totals"))
        .isEqualToIgnoringNewLines("n6");
  }

  @Test
  void theOverviewLeadsToWhyAFileFailed() throws IOException {
    terminal.write("orders/landing/raw/注文.csv", "order_id,customer_id,amount\n1,2,300\n");

    visitor.follow("注文.csv did not load into sales.orders");
    visitor.sees(
        "has 'amount', which the table sales.orders lacks",
        "orders-arrived matches",
        "every-evening does not match");
    visitor.card("Rules").getByText(Pattern.compile("^run \\d+$")).click();

    visitor.sees("ETLPipelineFailed", "To ops: Orders not loaded");
    expect(visitor.card("State Load").locator(".attempts li")).hasCount(3);
    expect(visitor.card("State Load").locator(".banner"))
        .containsText("the file lacks 'order_date'");
    expect(visitor.node("TellOfFailure").getByLabel("succeeded")).isVisible();
    expect(visitor.node("TellOfSuccess").getByLabel("succeeded")).hasCount(0);

    terminal.write("orders/landing/outside.csv", "id\n1\n");
    visitor.follow("Files");
    visitor.type("A file or an event", "landing/outside.csv");
    visitor.press("Follow");
    visitor.sees("orders-arrived does not match", "No load has read this file");
  }

  @Test
  void aDroppedFileIsPreviewedLoadedReplayedAndUndone() {
    drop("days.csv", "day,note\n2027-01-05,一\n06.01.2027,二\n");
    visitor.sees("'06.01.2027'");
    visitor.page.getByText("Options").click();
    visitor.choose("On bad row", "reject");
    visitor.sees("1 row, and 1 reject, would be added to default.days");
    assertThat(days()).isEmpty();

    visitor.press("Load");
    visitor.follow("Open the table");
    visitor.follow("Rejects");
    visitor.sees("06.01.2027,二");
    visitor.press("Replay");
    visitor.type("Date format", "dd.MM.yyyy");
    visitor.press("Replay");
    visitor.sees("1 row loaded, 0 still rejected", "No rejects");
    assertThat(days()).containsExactly("2027-01-05", "2027-01-06");

    visitor.follow("Loads");
    visitor.press("Undo");
    visitor.press("Undo");
    visitor.sees("2 rows left default.days");
    assertThat(days()).isEmpty();
  }

  @Test
  void loadingAHeldFileSaysWhatItsJobsModeDoes() throws IOException {
    terminal.write("stock.csv", "item\nold\n");
    terminal.ok("load", "stock.csv", "--into", "default.stock");
    terminal.write("own/drops/again.csv", "item\nold\n");
    visitor.open("follow?subject=drops/again.csv");

    visitor.press("Load anyway");
    visitor.sees("will overwrite rows of default.stock, even if those are newer");
    visitor.press("Load anyway");
    visitor.sees("again.csv: loaded");
    assertThat(terminal.ok("sql", "--format", "csv", "SELECT count(*) AS n FROM stock"))
        .isEqualToIgnoringNewLines("n1");
  }

  @Test
  void signingOutLeavesNoStatementInAnyTab() {
    visitor.open("sql");
    query("SELECT 'private' AS word");
    visitor.sees("Download CSV");
    assertThat(visitor.page.url()).contains("private");
    Page other = visitor.page.context().newPage();
    other.navigate(visitor.page.url());
    other.getByLabel("Sign out").click();

    for (Page tab : List.of(visitor.page, other)) {
      tab.getByText("Sign in to Firn").waitFor();
      assertThat(tab.evaluate("location.href + JSON.stringify(sessionStorage)"))
          .isEqualTo(address + "/{}");
    }
  }

  @Test
  void aNewScheduleLeavesARuleOfItsNameAlone() {
    visitor.open("editor");
    visitor.type("Graph's name", "weekly");
    addStep("ops (topic)", "tell");
    visitor.type("Schedule", "rate(7 days)");
    visitor.press("Review and apply");
    visitor.sees("+ rule weekly-schedule-2");
  }

  @Test
  void aCompletionReplacesTheWholeWordAndKeepsTheFocus() {
    visitor.open("sql");
    visitor.page.locator(".CodeMirror").click();
    visitor.page.keyboard().insertText("SELECT * FROM web.");
    visitor.page.keyboard().type("c");
    visitor.sees("web.clicks");

    // In one turn of the page, so that the list is still the one for the shorter word.
    Object after =
        visitor.page.evaluate(
            """
            () => {
              const editor = document.querySelector(".CodeMirror").CodeMirror;
              editor.replaceSelection("l");
              editor.getInputField().blur();
              document.querySelector(".CodeMirror-hint.table").click();
              return [editor.getValue(), document.activeElement === editor.getInputField()];
            }
            """);
    assertThat(after).isEqualTo(List.of("SELECT * FROM web.clicks", true));
  }

  @Test
  void aQueryIsCompletedRunSavedAndCancelled() throws IOException {
    visitor.page.keyboard().type("gq");
    visitor.page.locator(".CodeMirror").click();
    visitor.page.keyboard().type("SELECT * FROM web.cl");
    visitor.page.locator(".CodeMirror-hint").getByText("web.clicks").first().click();
    visitor.page.keyboard().press("Control+Enter");
    visitor.sees("files skipped");

    query(
        "SELECT 9007199254740993 AS big, DECIMAL '-1.50' AS \"=price\", '=1+1' AS formula, '札幌"
            + " \"北\"' AS place, NULL AS none");
    visitor.sees("9007199254740993");
    assertThat(visitor.download("Download CSV"))
        .isEqualTo(
            "\ufeff\"big\",\"'=price\",\"formula\",\"place\",\"none\"\r\n"
                + "9007199254740993,-1.50,\"'=1+1\",\"札幌 \"\"北\"\"\",\r\n");

    query(
        "WITH n AS (SELECT * FROM UNNEST(sequence(1, 9999)) AS t(i)) SELECT max(a.i * b.i + c.i)"
            + " FROM n a, n b, n c");
    visitor.press("Cancel");
    visitor.sees("Cancelled");
  }

  @Test
  void markupStaysTextAndThePolicyHolds() {
    drop(MARKUP + ".csv", "note\n" + MARKUP + "\n");
    visitor.type("Into the table", "default.marked");
    visitor.sees("would make the new table default.marked");
    expect(visitor.page.locator(".grid td")).hasText(MARKUP);
    visitor.press("Load");
    visitor.follow(MARKUP + ".csv");
    expect(visitor.page.locator("h1")).hasText(MARKUP + ".csv");
    visitor.open("definitions/job/shout");
    start("");
    expect(heading()).containsText("Failed");
    expect(visitor.page.locator("pre").first()).containsText(MARKUP);
    visitor.open("sql");
    query("SELECT CAST(note AS integer) FROM marked");
    expect(visitor.page.locator(".banner")).containsText(MARKUP);
    expect(visitor.page.locator("main img")).hasCount(0);
    assertThat(visitor.takeFaults()).isEmpty();

    assertThatThrownBy(() -> visitor.page.evaluate("document.body.innerHTML = '<b>bold</b>'"))
        .hasMessageContaining("TrustedHTML");
    assertThat(
            visitor.page.evaluate(
                "fetch('http://localhost:%d/health', {mode: 'no-cors'}).then(() => 'sent', () => 'refused')"
                    .formatted(address.getPort())))
        .isEqualTo("refused");
    assertThat(visitor.takeFaults()).anyMatch(fault -> fault.contains("Content Security Policy"));
  }

  @Test
  void anotherOriginAndAForeignHostAreRefused() {
    Page other = visitor.page.context().newPage();
    // Chromium itself takes every name under localhost for loopback.
    assertThat(other.navigate("http://other.localhost:" + address.getPort()).status())
        .isEqualTo(403);

    other.navigate("http://localhost:" + address.getPort() + "/health");
    String call =
        "fetch('%s/api/session', {method: 'POST', mode: 'no-cors'}).catch(() => {})"
            .formatted(address);
    assertThat(other.waitForResponse("**/api/session", () -> other.evaluate(call)).status())
        .isEqualTo(403);
  }

  @Test
  void aKeyBringsItsGrantsUntilItIsRevoked() {
    Keys.Issued key = server.firn().keys().issue(new Keys.Issue("reader", null, null));
    visitor.press("Sign out");
    visitor.type("Key", key.token() + "0");
    visitor.press("Sign in");
    visitor.sees("not a key that works");
    visitor.type("Key", key.token());
    visitor.press("Sign in");

    visitor.sees("web.clicks", "Your key does not allow this");
    visitor.follow("Tables");
    visitor.sees("1 table");
    visitor.open("tables/sales.orders");
    visitor.sees("not allowed to read table/sales.orders");

    server.firn().keys().revoke(key.key().id());
    visitor.open("tables");
    visitor.sees("Sign in to Firn");
  }

  @Test
  void aRunIsStoppedAndRetriedAndAProjectsGraphWarnsOfDrift() throws IOException {
    visitor.page.keyboard().press("/");
    visitor.type("Find", "owned");
    visitor.page.getByText("workflow", new Page.GetByTextOptions().setExact(true)).waitFor();
    visitor.page.keyboard().press("Enter");
    start("");
    expect(visitor.node("first").getByLabel("running")).isVisible();
    visitor.press("Stop");
    visitor.press("Stop");
    expect(heading()).containsText("Stopped");
    terminal.write("own/open", "");
    visitor.press("Retry");
    expect(heading()).containsText("Succeeded");

    visitor.open("editor/owned");
    visitor.sees("Project own owns the workflow owned", "will drift");
    visitor.type("Runs at a time", "2");
    visitor.press("Review and apply");
    visitor.press("Apply");
    visitor.sees("Owner: API");
    assertThat(terminal.run("plan", "--project", "own").out()).contains("changed through the API");
  }

  @Test
  void aStreamIsPausedAndItsLagShown() {
    visitor.node("clicks").click();
    visitor.card("Pipelines").getByText("Pause").click();
    Caller.of(address, server.firn().keys().issue(new Keys.Issue("admin", null, null)))
        .send("POST", "/api/streams/clicks", "{\"id\": 1}\n{\"id\": \"x\"}");
    visitor.sees("2 records waiting");

    visitor.follow("The stream clicks is paused");
    visitor.press("Resume");
    visitor.sees("Delivering");
    visitor.press("Flush");
    expect(visitor.page.locator(".figures")).containsText("Written1Rejected1Lag0");
    expect(visitor.page.locator(".chart canvas")).hasCount(4);
  }

  @Test
  void aDataFlowShowsTheRowsAtEachStep() throws IOException {
    terminal.write(
        "hires/inbox/2027-03-01/hires.csv",
        Files.readString(folder.resolve("hires/samples/hires.csv")));
    visitor.follow("Data flows");
    visitor.follow("tidy-hires");
    visitor.type("The run's properties", "{\"day\": \"2027-03-01\"}");
    expect(visitor.card("Rows at docked")).containsText("Hauptbahnhof");
    visitor.node("typed").click();
    expect(visitor.card("Rows at typed")).containsText("which is no integer");
  }

  @Test
  void aWideTableShowsMoreColumnsOnRequest() {
    String columns =
        IntStream.range(0, 60).mapToObj("'value%1$d' AS c%1$d"::formatted).collect(joining(", "));
    terminal.ok("sql", "CREATE TABLE default.wide AS SELECT " + columns);
    visitor.open("tables/default.wide");
    visitor.follow("Sample");
    visitor.sees("value49", "50 of 60 columns");

    visitor.press("Show more columns");

    visitor.sees("value59");
  }

  @Test
  void everyTabOfATableShowsWithoutAProblem() {
    terminal.ok("load", "orders/samples/orders.csv", "--into", "sales.orders");
    visitor.open("tables/sales.orders");
    visitor.sees("decimal(12,2)");
    ImmutableMap.of(
            "Sample",
            "デスクライト",
            "Checks",
            "No checks",
            "Partitions",
            "order_date_month = 2026-12",
            "Snapshots",
            "append",
            "Upkeep",
            "2 files",
            "Connect",
            address + "/iceberg")
        .forEach(
            (tab, text) -> {
              visitor.follow(tab);
              visitor.sees(text);
              expect(visitor.page.locator(".banner")).hasCount(0);
            });
  }

  private void addStep(String target, String name) {
    visitor.choose("Add a step", target);
    visitor.type("Step's name", name);
  }

  private void connect(String from, String to) {
    visitor.press("Connect from " + from);
    visitor.node(to).click();
  }

  private void start(String input) {
    visitor.sees("Owner: ");
    visitor.press("Start");
    visitor.type("Input", input);
    visitor.press("Start");
  }

  private void query(String statement) {
    visitor.page.locator(".CodeMirror").click();
    visitor.page.keyboard().press("Control+A");
    visitor.page.keyboard().insertText(statement + " ");
    visitor.press("Run");
  }

  private void drop(String name, String text) {
    visitor.page.evaluate(
        """
        ([name, text]) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([text], name));
          document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }
        """,
        List.of(name, text));
  }

  private Locator heading() {
    return visitor.page.locator(".page-head .status");
  }

  private static List<String> days() {
    return terminal
        .ok("sql", "--format", "csv", "SELECT day FROM days ORDER BY 1")
        .lines()
        .skip(1)
        .toList();
  }

  private static LocatorAssertions expect(Locator locator) {
    return PlaywrightAssertions.assertThat(locator);
  }
}
