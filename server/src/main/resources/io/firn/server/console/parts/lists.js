/** Tables of things, and grids of rows. */
import { cellText, isNumeric, number } from "../core/format.js";
import { classes, html, useMemo, useState } from "../core/preact.js";
import { here } from "../core/router.js";

const AT_ONCE = 100;
/** A wide table starts with fewer rows, as the time to draw it goes by its cells. */
const CELLS_AT_ONCE = 2_500;
const LONGEST_CELL = 500;

/** How many to ask the server for. */
export const PAGE = 50;

/**
 * @typedef {object} Column
 * @property {any} title
 * @property {(item: any) => any} cell
 * @property {string} [look] any of: number, wide (takes the spare width), minor (hidden if narrow)
 *
 * @param {{columns: Column[], items: any[], keyOf?: (item: any) => any, empty?: any}} props
 */
export function List({ columns, items, keyOf, empty, look }) {
  const [most, setMost] = useState(Math.min(AT_ONCE, Math.ceil(CELLS_AT_ONCE / columns.length)));
  if (items.length === 0 && empty) return empty;
  const row = (item, i) => html`
    <tr key=${keyOf?.(item) ?? i}>
      ${columns.map((column) => html`<td class=${column.look}>${column.cell(item)}</td>`)}
    </tr>
  `;
  const head = (column) => html`<th scope="col" class=${column.look}>${column.title}</th>`;
  return html`
    <div class=${classes("list", look)}>
      <table>
        <thead><tr>${columns.map(head)}</tr></thead>
        <tbody>${items.slice(0, most).map(row)}</tbody>
      </table>
    </div>
    ${
      items.length > most &&
      html`<footer>
      <span class="faint">${number(most)} of ${number(items.length)}</span>
      <button type="button" onClick=${() => setMost(most * 2)}>Show more</button>
    </footer>`
    }
  `;
}

/** Links to the older and the newest of a list that the server gives in pages. */
export const Pager = ({ items, before }) =>
  (before || items.length === PAGE) &&
  html`<footer>
    ${before && html`<a class="button" href=${here({ before: null })}>Newest</a>`}
    ${items.length === PAGE && html`<a class="button" href=${here({ before: items.at(-1).id })}>Older</a>`}
  </footer>`;

function cell(value) {
  if (value === null) return html`<span class="null">null</span>`;
  const text = cellText(value);
  const shown = text.length > LONGEST_CELL ? `${text.slice(0, LONGEST_CELL)}…` : text;
  return html`<span class="cut" title=${shown}>${shown}</span>`;
}

/** How many of a grid's columns are drawn at first. */
export const WIDTH = 50;

export const MoreColumns = ({ shown, all, onWidth }) =>
  all > shown &&
  html`<footer>
    <span class="faint">${number(shown)} of ${number(all)} columns</span>
    <button type="button" onClick=${() => onWidth(shown * 4)}>Show more columns</button>
  </footer>`;

/** The rows of a query. They are drawn once, and not at each poll or key of the page round them. */
export function Grid({ of: { columns, rows }, empty, isWhole }) {
  const [width, setWidth] = useState(WIDTH);
  const shown = isWhole ? columns.length : Math.min(width, columns.length);
  const describe = ({ name, type }, i) => ({
    title: html`${name}<small>${type}</small>`,
    look: isNumeric(type) ? "number" : undefined,
    cell: (row) => cell(row[i]),
  });
  const list = () => html`
    <${List} look="grid" columns=${columns.slice(0, shown).map(describe)} items=${rows} empty=${empty} />
    <${MoreColumns} shown=${shown} all=${columns.length} onWidth=${setWidth} />
  `;
  return useMemo(list, [columns, rows, shown]);
}
