/** The tabs that show what a table holds. */
import { queryOf, quoteName, quoteTable } from "../../core/api.js";
import { bytes, cellText, number } from "../../core/format.js";
import { LIVE, useApi, useSql } from "../../core/hooks.js";
import { classes, html, useState } from "../../core/preact.js";
import { href } from "../../core/router.js";
import { Grid, List, MoreColumns, PAGE, Pager, WIDTH } from "../../parts/lists.js";
import { LoadList } from "../../parts/load-list.js";
import { Card, Empty, Facts, Loaded } from "../../parts/page.js";

const MOST = 1000;

export const useDefinition = ({ name }) => useApi(`definitions/table/${name}`);

export function Schema({ table }) {
  function shown({ owner, settings }) {
    const facts = {
      "Partitioned by": settings["partition-by"].join(", "),
      Key: settings.key.join(", "),
      "Time zone": settings.zone,
      "Expected every": settings["expect-every"],
      Owner: owner,
    };
    const columns = [
      { title: "Column", cell: ([name]) => html`<b>${name}</b>` },
      {
        title: "Type",
        look: "wide",
        cell: ([, { type }]) => html`<code class="cut" title=${type}>${type}</code>`,
      },
      { title: "Also known as", look: "minor", cell: ([, { aliases }]) => aliases.join(", ") },
    ];
    return html`
      <div class="padded"><${Facts} of=${facts} /></div>
      <${List} columns=${columns} items=${Object.entries(settings.columns)} />
    `;
  }
  return html`<${Card}><${Loaded} from=${useDefinition(table)}>${shown}<//><//>`;
}

export function Sample({ table }) {
  const [width, setWidth] = useState(WIDTH);
  const { data, problems } = useDefinition(table);
  const names = Object.keys(data?.settings.columns ?? {});
  // The time to plan a query goes by its columns.
  const chosen = names.length > width ? names.slice(0, width).map(quoteName).join(", ") : "*";
  const statement = `SELECT ${chosen} FROM ${quoteTable(table.name)} LIMIT 100`;
  const rows = useSql((data ?? problems) && statement);
  const empty = html`<${Empty} title="No rows yet" />`;
  const shown = (found) => html`
    <${Grid} of=${found} isWhole empty=${empty} />
    <${MoreColumns} shown=${width} all=${names.length} onWidth=${setWidth} />
  `;
  return html`<${Card}><${Loaded} from=${rows}>${shown}<//><//>`;
}

export function Loads({ table, query: { before } }) {
  const loads = useApi(
    `loads${queryOf({ table: table.name, streams: true, before, limit: PAGE })}`,
    LIVE,
  );
  const list = (data) =>
    html`<${LoadList} ofOneTable loads=${data} /><${Pager} items=${data} before=${before} />`;
  return html`<${Card}><${Loaded} from=${loads}>${list}<//><//>`;
}

/** Iceberg counts these from 1970. */
const PERIODS = {
  year: (years) => String(1970 + years),
  month: (months) => new Date(Date.UTC(1970, months)).toISOString().slice(0, 7),
  hour: (hours) => new Date(hours * 3_600_000).toISOString().replace(/T(..).*/, " $1:00"),
};

function partitionColumns(fields) {
  const part = ([name, value]) => {
    const [, column, period] = /(.*)_(year|month|hour)$/.exec(name) ?? [];
    const write = fields.includes(`${period}(${column})`) ? PERIODS[period] : cellText;
    return `${name} = ${value === null ? "null" : write(value)}`;
  };
  return [
    {
      title: "Partition",
      look: "prose",
      cell: ([values]) => Object.entries(values).map(part).join(", "),
    },
    { title: "Rows", look: "number", cell: (row) => number(row[1]) },
    { title: "Files", look: "number", cell: (row) => number(row[2]) },
    { title: "Size", look: "number", cell: (row) => bytes(row[3]) },
  ];
}

export function Partitions({ table }) {
  const definition = useDefinition(table);
  const fields = definition.data?.settings["partition-by"] ?? [];
  const isPartitioned = fields.length > 0;
  const partitions = useSql(
    isPartitioned &&
      `SELECT partition, record_count, file_count, total_size` +
        ` FROM ${quoteTable(`${table.name}$partitions`)} ORDER BY 1 DESC LIMIT ${MOST}`,
  );
  const empty = html`<${Empty} title=${isPartitioned ? "No partitions yet" : "The table is not partitioned"} />`;
  const list = ({ rows = [] }) =>
    html`<${List} columns=${partitionColumns(fields)} items=${rows} empty=${empty} />${latest(rows)}`;
  return html`<${Card}><${Loaded} from=${isPartitioned ? partitions : definition}>${list}<//><//>`;
}

const latest = (rows) =>
  rows.length === MOST && html`<footer class="faint">These are the last ${number(MOST)}.</footer>`;

export function Snapshots({ table, query }) {
  const snapshots = useSql(
    `SELECT committed_at, snapshot_id, operation, summary` +
      ` FROM ${quoteTable(`${table.name}$snapshots`)} ORDER BY 1 DESC LIMIT ${MOST}`,
  );
  const asOf = ([, id]) => {
    const q = `SELECT * FROM ${quoteTable(table.name)} FOR VERSION AS OF ${id} LIMIT 100`;
    const isWanted = String(id) === query.snapshot;
    return html`<a class=${classes(isWanted && "wanted")} href=${href("sql", { q })}>${String(id)}</a>`;
  };
  const total = (title, keys, look = "number minor") => ({
    title,
    look,
    cell: ([, , , summary]) =>
      number(keys.reduce((sum, key) => sum + Number(summary?.[key] ?? 0), 0)),
  });
  const columns = [
    { title: "Committed", cell: ([at]) => at.replace(/\.\d+/, "") },
    { title: "Snapshot", look: "wide", cell: asOf },
    { title: "Operation", cell: (row) => row[2] },
    total("Rows added", ["added-records"], "number"),
    total("Rows removed", ["deleted-records", "added-position-deletes"]),
    total("Files after", ["total-data-files"]),
  ];
  const empty = html`<${Empty} title="No snapshots yet" />`;
  const list = ({ rows }) =>
    html`<${List} columns=${columns} items=${rows} empty=${empty} />${latest(rows)}`;
  return html`<${Card}><${Loaded} from=${snapshots}>${list}<//><//>`;
}
