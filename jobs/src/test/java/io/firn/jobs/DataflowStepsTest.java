package io.firn.jobs;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import io.firn.core.ExactJson;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.project.JobDefinition;
import io.firn.core.project.StoreDefinition;
import io.firn.core.settings.Binder;
import io.firn.core.type.Field;
import io.firn.jobs.dataflow.FlowPreview;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Each transformation's result on data, and what is refused of it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class DataflowStepsTest {
  private static final String SOURCES =
      """
      source(output(id as integer, dept as string, pay as integer), allowSchemaDrift: true) ~> staff
      source(output(dept as string, floor as short), allowSchemaDrift: false) ~> depts
      source(output(no as integer, boxes as (size as string, items as string[])[])) ~> orders
      """;

  /** The steps up to {@code x}, and then its header and rows. */
  private static final String RESULTS =
      """
      staff filter(id < 3) ~> x
      id,dept,pay,Nick Name/1,a,10,Al/2,b,30,-

      staff select(mapColumn(wage = pay, id, again = pay, id = dept), skipDuplicateMapInputs: true, skipDuplicateMapOutputs: true) ~> s s filter(id == 1) ~> x
      wage,id/10,1

      staff select(mapColumn(each(match(type == 'integer'), 'n_' + $$ = $$), each(patternMatch(`Nick.*`)))) ~> s s filter(n_id == 1) ~> x
      n_id,n_pay,Nick Name/1,10,Al

      staff derive(pay = pay * 2, was = pay, nick = toString(byName('Nick Name')), none = byName('zz'), l = :n, n := id + 1) ~> d d filter(id == 1) ~> x
      id,dept,pay,Nick Name,was,nick,none,l/1,a,20,Al,10,Al,-,2

      depts derive(each(match(type == 'string'), $$ = upper($$), $$ + '_len' = length($$))) ~> d d filter(floor == 1) ~> x
      dept,floor,dept_len/A,1,1

      depts derive(n = iif(floor == 1, '7', 'no')) ~> d d cast(output(n as integer), errors: true) ~> c c derive(bad = isError()) ~> e e filter(floor < 3) ~> x
      dept,floor,n,bad,_errors/a,1,7,false,-/a,2,-,true,c: n is 'no', which is no integer

      ids assert(expectTrue(pay > 10, false, 'p'), expectTrue(pay > 10, true, 'q', dept == 'a', "{id} is low")) ~> a a select(mapColumn(id)) ~> x
      id,_errors/1,p: the condition is not true; q: 1 is low/2,-/3,-/4,p: the condition is not true/5,-

      ids assert(expectUnique(pay, true, 'u')) ~> a a filter(hasError('u')) ~> f f select(mapColumn(id)) ~> x
      id,_errors/2,u: another row has the same value/3,u: another row has the same value

      ids, depts assert(expectExists(dept == dept, true, 'e')) ~> a a filter(isError()) ~> x
      id,dept,pay,_errors/5,c,5000,e: the other stream has no row for it

      ids aggregate(groupBy(dept), n = count(), mean = sum(pay) / count(), f = first(id), l = last(id)) ~> x
      dept,n,mean,f,l/a,2,20.0,1,3/b,1,30.0,2,2/c,1,5000.0,5,5/-,1,-,4,4

      ids sort(desc(id, true)) ~> s s aggregate(groupBy(odd = id % 2), each(match(true()), $$ = first($$))) ~> x
      odd,id,dept,pay/0,4,-,-/1,5,c,5000

      ids filter(id > 9) ~> f f aggregate(n = count(), top = max(pay)) ~> x
      n,top/0,-

      ids, depts join(ids@dept == depts@dept, joinType: 'inner', broadcast: 'auto') ~> j j select(mapColumn(id, floor)) ~> x
      id,floor/1,1/1,2/2,3/3,1/3,2

      ids, depts join(ids@dept == depts@dept && floor > 1, joinType: 'left') ~> j j select(mapColumn(id, floor)) ~> x
      id,floor/1,2/2,3/3,2/4,-/5,-

      ids, depts join(id == floor + 2, joinType: 'right') ~> j j select(mapColumn(id, floor)) ~> x
      id,floor/3,1/4,2/5,3/-,9

      ids, depts join(id == floor + 3, joinType: 'outer') ~> j j select(mapColumn(id, floor)) ~> x
      id,floor/1,-/2,-/3,-/4,1/5,2/-,3/-,9

      ids, depts join(id > floor + 2, joinType: 'cross') ~> j j select(mapColumn(id, floor)) ~> x
      id,floor/4,1/5,1/5,2

      ids select(mapColumn(id, boss = id - 1)) ~> o ids, o join(ids@id == boss && ids@id < 3, joinType: 'inner') ~> j j select(mapColumn(a = ids@id, b = o@id)) ~> x
      a,b/1,2/2,3

      ids, depts lookup(ids@dept == depts@dept, multiple: false, pickup: 'last', asc(floor, true)) ~> j j select(mapColumn(id, floor, m = isMatch())) ~> x
      id,floor,m/1,2,true/2,3,true/3,2,true/4,-,false/5,-,false

      ids, depts lookup(floor < id, multiple: false, pickup: 'first', desc(floor, false)) ~> j j select(mapColumn(id, floor)) ~> x
      id,floor/1,-/2,1/3,2/4,3/5,3

      ids, depts lookup(ids@dept == depts@dept && id < 3, multiple: true) ~> j j filter(id < 3) ~> f f select(mapColumn(id, floor)) ~> x
      id,floor/1,1/1,2/2,3

      ids, depts exists(upper(ids@dept) == upper(depts@dept), negate: false) ~> x
      id,dept,pay/1,a,10/2,b,30/3,a,30

      ids, depts exists(ids@dept == depts@dept, negate: true) ~> x
      id,dept,pay/4,-,-/5,c,5000

      ids filter(id == 1) ~> f depts sort(desc(floor, true)) ~> s f, s union(byName: true) ~> x
      id,dept,pay,floor/1,a,10,-/-,z,-,9/-,b,-,3/-,a,-,2/-,a,-,1

      ids filter(id == 1) ~> f depts filter(floor == 9) ~> g f, g union(byName: false) ~> x
      id,dept,pay/1,a,10/z,9,-

      ids split(pay < 20, pay < 40, disjoint: false) ~> s@(low, mid, rest) s@mid, s@rest union(byName: true) ~> u u select(mapColumn(id)) ~> x
      id/2/3/4/5

      ids split(pay < 20, pay < 40, disjoint: true) ~> s@(low, mid) s@mid select(mapColumn(id = s@mid@id)) ~> x
      id/1/2/3

      ids sort(desc(pay, true), asc(dept, false)) ~> s s select(mapColumn(id)) ~> x
      id/4/5/3/2/1

      ids window(over(dept), desc(pay, false), n = rowNumber(), before = lag(id), sum = sum(pay)) ~> w w filter(dept == 'a') ~> x
      id,dept,pay,n,before,sum/1,a,10,2,3,40/3,a,30,1,-,30

      ids window(asc(pay, true), startRowOffset: -1L, endRowOffset: 0L, r = rank(), s = sum(id)) ~> w w select(mapColumn(id, r, s)) ~> x
      id,r,s/1,2,5/2,3,3/3,3,5/4,1,4/5,5,8

      ids sort(desc(id, true)) ~> s s keyGenerate(output(k as long), startAt: 10L, stepValue: 5L) ~> g g filter(id < 3) ~> x
      id,dept,pay,k/2,b,30,25/1,a,10,30

      ids alterRow(deleteIf(isNull(pay)), upsertIf(pay > 99), updateIf(pay > 20)) ~> a a select(mapColumn(id, d = isDelete())) ~> x
      id,d,_action/1,false,insert/2,false,update/3,false,update/4,true,delete/5,false,upsert

      orders foldDown(unroll(boxes.items), mapColumn(no, size = boxes.size, item = boxes.items)) ~> x
      no,size,item/1,S,pen/1,S,ink/1,L,-/2,-,-

      orders foldDown(unroll(boxes.items, boxes), mapColumn(no, boxes.size, boxes.items)) ~> x
      no,size,items/1,S,pen/1,S,ink/1,L,-

      ids derive(floor = c#lookup(dept).floor, n = size(c#outputs())) ~> d d filter(id > 3 || id == 2) ~> x depts sink(store: 'cache', keys: ['dept']) ~> c
      id,dept,pay,floor,n/2,b,30,3,4/4,-,-,-,4/5,c,5000,-,4

      ids, depts join(id == floor - 8) ~> j j derive(each(match(type == 'string'), $$ = upper($$))) ~> d d select(mapColumn(l = ids@dept, r = depts@dept)) ~> x
      l,r/A,Z

      ids, depts join(id == floor - 8) ~> j j window(over(id), each(match(type == 'string'), $$ = max($$))) ~> w w select(mapColumn(l = ids@dept, r = depts@dept)) ~> x
      l,r/a,z

      ids filter(id < 3) ~> f f select(mapColumn(n = iif(id == 1, 3000000000L, 7L), d = iif(id == 1, toDouble('1e30'), toDouble('2.9')))) ~> s s cast(output(n as integer, d as short), errors: true) ~> x
      n,d,_errors/-,-,x: n is '3000000000', which is no integer; d is '1e+30', which is no short/7,2,-

      ids sort(desc(id, true)) ~> s s window(asc(id % 2, true), f = first(id), l = last(id), p = first(pay, true), all = toString(collect(id))) ~> w w filter(id > 3) ~> g g select(mapColumn(id, f, l, p, all)) ~> x
      id,f,l,p,all/5,4,1,30,[4,2,5,3,1]/4,4,2,30,[4,2]

      ids filter(id < 4) ~> f f select(mapColumn(a = array('1', iif(id == 1, 'no', toString(null()))), s = @(n = iif(id == 2, 'no', '2'), m = 'x'))) ~> s s cast(output(a as integer[], s as (n as integer)), errors: true) ~> c c select(mapColumn(bad = isError())) ~> x
      bad,_errors/true,c: a is '["1","no"]', which is no integer[]/true,c: s is '{"n":"no","m":"x"}', which is no (n as integer)/false,-

      staff filter(id == 1) ~> f f sink(allowSchemaDrift: false) ~> x
      id,dept,pay/1,a,10
      """;

  private TestFirn firn;

  @BeforeAll
  void open(@TempDir Path root) {
    firn = new TestFirn(root, TestFirn.Route.DIRECT);
    firn.write(
        "staff.csv", "ID,dept,pay,Nick Name\n1,a,10,Al\n2,b,30,\n3,a,30,Cy\n4,,,Di\n5,c,5000,Ed\n");
    firn.write("depts.csv", "dept,floor,left out\na,1,x\na,2,x\nb,3,x\nz,9,x\n");
    firn.write(
        "orders.json",
        """
        {"no":1,"boxes":[{"size":"S","items":["pen","ink"]},{"size":"L","items":[]}]}
        {"no":2}
        """);
  }

  @AfterAll
  void close() {
    firn.close();
  }

  static Stream<Arguments> results() {
    return Splitter.on("\n\n")
        .splitToStream(RESULTS)
        .map(block -> Arguments.of(block.lines().toArray()));
  }

  @ParameterizedTest
  @MethodSource("results")
  void aStepGivesItsRows(String steps, String expected) {
    assertThat(rows(steps)).isEqualTo(expected);
  }

  @Test
  void aLongChainOfStepsCompiles() {
    String chain =
        IntStream.range(0, 400)
            .mapToObj(i -> "s%d derive(pay = pay + 1) ~> s%d\n".formatted(i, i + 1))
            .collect(joining());
    assertThat(rows("ids filter(id == 1) ~> s0\n" + chain + "s400 select(mapColumn(pay)) ~> x"))
        .isEqualTo("pay/410");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          ids pivot(groupBy(id)) ~> x | the transformation 'pivot' is not supported
          ids, depts join(id == floor, matchType: 'fuzzy') ~> x | this value of the option 'matchType' of join is not supported
          ids, depts join(id == floor, joinTipe: 'left') ~> x | did you mean 'joinType'?
          source(output(a as string), purgeFiles: true) ~> x | the option 'purgeFiles' of source is not supported
          ids sink(preSQLs: ['DELETE FROM t']) ~> x | 'preSQLs' of sink is not supported
          ids, depts join(id == floor) ~> j j sink() ~> x | two columns named 'dept'
          ids assert(expectTrue(id > 1, false, 'a')) ~> a a sink(outputAssertFailedRows: true) ~> x | 'outputAssertFailedRows' of sink is not supported
          ids join(id == 1) ~> x | join cannot read 1 stream
          idz filter(true()) ~> x | did you mean 'ids'?
          y filter(true()) ~> x x filter(true()) ~> y | depends on its own rows
          ids split(id > 1) ~> s@(a, b) s filter(true()) ~> x | name one of 's@a', 's@b'
          ids foldDown(unroll(dept), mapColumn(id)) ~> x | no array here
          ids assert(expectTrue(true(), false, 'a'), expectTrue(true(), false, 'a')) ~> x | two assertions have the id 'a'
          """)
  void whatCannotRunIsRefusedByNameAndLine(String steps, String words) {
    assertThatThrownBy(() -> rows(steps))
        .isInstanceOfSatisfying(
            FirnException.class,
            e -> {
              assertThat(e.problem().sentence()).contains(words);
              assertThat(e.problem().place().line()).isEqualTo(5);
            });
  }

  private String rows(String steps) {
    ObjectNode flow =
        ExactJson.object()
            .put("script", SOURCES + "staff select(mapColumn(id, dept, pay)) ~> ids\n" + steps);
    for (String file : List.of("staff.csv", "depts.csv", "orders.json")) {
      flow.withObjectProperty("sources")
          .putObject(file.substring(0, file.indexOf('.')))
          .put("from", "here/" + file);
    }
    FlowPreview preview =
        firn.firn.preview(
            new FlowPreview.Wish(
                "test",
                Binder.bind(
                    ExactJson.object().set("dataflow", flow), JobDefinition.class, Place::of),
                Map.of("here", new StoreDefinition(firn.root.toString())),
                "x",
                20,
                null,
                null));
    return Stream.concat(
            Stream.of(preview.columns().stream().map(Field::name).collect(joining(","))),
            preview.rows().stream()
                .map(
                    row ->
                        row.stream()
                            .map(value -> value.isNull() ? "-" : value.asText())
                            .collect(joining(","))))
        .collect(joining("/"));
  }
}
