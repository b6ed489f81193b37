/** Entries of the ledger, with the way to take one back. */
import { post } from "../core/api.js";
import { count, fileName, number } from "../core/format.js";
import { html } from "../core/preact.js";
import { followHref, runHref } from "../core/router.js";
import { Asking } from "./action.js";
import { List } from "./lists.js";
import { Status } from "./marks.js";
import { Empty, Name, When } from "./page.js";

export function Undo({ load }) {
  if (load.outcome !== "loaded") return null;
  async function run() {
    const undone = await post(`loads/${load.id}/undo`);
    return `${count(undone.rows, "row")} left ${undone.table}${undone.restored ? ", and what it had replaced is back" : ""}.`;
  }
  const displaces = load.origin.overwrites || load.origin["by-key"];
  return html`
    <${Asking} buttonLook="small" look="danger" verb="Undo" title=${`Undo load ${load.id}`} run=${run}>
      <p>
        This takes the ${count(load.rows.loaded, "row")} of <b>${fileName(load.source)}</b> and its
        rejects out of <b>${load.table}</b>.
      </p>
      <p>
        ${
          displaces
            ? "The rows that it replaced come back, and all loads of its commit are undone with it."
            : "Later loads stay as they are."
        }
      </p>
    <//>
  `;
}

const source = ({ source, problem }) => html`
  ${
    source.startsWith("stream:")
      ? source
      : html`<a class="cut" href=${followHref(source)} title=${source}>${fileName(source)}</a>`
  }
  ${problem && html`<small class="cut" title=${problem.cause}>${problem.cause}</small>`}
`;

const COLUMNS = [
  { title: "Load", look: "minor", cell: (load) => html`<span class="faint">${load.id}</span>` },
  { title: "Outcome", cell: (load) => html`<${Status} status=${load.outcome} />` },
  { title: "Source", look: "wide", cell: source },
  {
    title: "Table",
    look: "minor",
    cell: (load) => html`<${Name} kind="table" name=${load.table} />`,
  },
  { title: "Rows", look: "number", cell: (load) => number(load.rows.loaded) },
  {
    title: "Rejected",
    look: "number minor",
    cell: ({ rows }) => (rows.rejected ? number(rows.rejected) : ""),
  },
  {
    title: "Run",
    look: "minor",
    cell: ({ origin: { run } }) => run && html`<a href=${runHref(run)}>#${run}</a>`,
  },
  {
    title: "When",
    look: "minor",
    cell: (load) => html`<${When} at=${load.origin["at-millis"]} />`,
  },
];

const OF_ONE_TABLE = [
  ...COLUMNS.filter(({ title }) => title !== "Table"),
  { title: "", cell: (load) => html`<${Undo} load=${load} />` },
];

export const LoadList = ({ loads, ofOneTable, empty = html`<${Empty} title="No loads" />` }) =>
  html`<${List} columns=${ofOneTable ? OF_ONE_TABLE : COLUMNS} items=${loads} keyOf=${(load) => load.id} empty=${empty} />`;
