/** A data flow's steps, with the rows at each. Nothing is written. */
import { ask } from "../core/api.js";
import { count } from "../core/format.js";
import { useApi, useLoad, useSettled } from "../core/hooks.js";
import { html, useState } from "../core/preact.js";
import { choose, href, hrefOf } from "../core/router.js";
import { Start } from "../parts/controls.js";
import { Choice, Field } from "../parts/fields.js";
import { Graph } from "../parts/graph.js";
import { Grid, MoreColumns, WIDTH } from "../parts/lists.js";
import { Card, Code, Empty, Loaded, Page } from "../parts/page.js";

const MOST = 100;
const ICONS = { source: "file", sink: "download" };

export default function Dataflow({ name, query }) {
  const actions = html`
    <a class="button" href=${hrefOf("job", name)}>Script and runs</a><${Start} name=${name} look="primary" />
  `;
  return html`
    <${Page} title=${name} parent=${["Data flows", href("dataflows")]} actions=${actions}>
      <${Loaded} from=${useApi(`dataflows/${name}/steps`)}>
        ${(steps) => html`<${Steps} name=${name} steps=${steps} query=${query} />`}
      <//>
    <//>
  `;
}

function Steps({ name, steps, query }) {
  // A script names its steps in any case.
  const named = (text = "") => steps.find((each) => each.name.toLowerCase() === text.toLowerCase());
  const step = named(query.at) ?? steps[0];
  const branch = step.branches.find((each) => each === query.branch) ?? step.branches[0];
  const input = useSettled(query.input || undefined, 500);
  const [width, setWidth] = useState(WIDTH);
  const at = branch ? `${step.name}@${branch}` : step.name;
  const wish = { name, at, limit: MOST, width, input };
  const preview = useLoad((signal) => ask("dataflows/preview", wish, signal), [wish]);
  const nodes = steps.map((each) => ({
    id: each.name,
    title: each.name,
    note: each.kind,
    icon: ICONS[each.kind],
  }));
  const edges = steps.flatMap((each) =>
    each.inputs.map((stream) => {
      const [from, label] = stream.split("@");
      return { from: named(from).name, to: each.name, label };
    }),
  );
  const actions = html`
    ${
      branch &&
      html`<${Choice} bare label="Branch" options=${step.branches} value=${branch} onValue=${(value) => choose({ branch: value })} />`
    }
    <${Field} bare label="The run's properties" placeholder="Properties, as JSON" value=${query.input} onValue=${(value) => choose({ input: value })} />
  `;
  const rows = (data) => html`
    <${Grid} of=${data} isWhole empty=${html`<${Empty} title="No rows reach this step" />`} />
    <${MoreColumns} shown=${width} all=${data["columns-left-out"] && width + data["columns-left-out"]} onWidth=${setWidth} />
    <div class="padded stack">
      <p class="faint">
        ${[`${data.rows.length === MOST ? "The first " : ""}${count(data.rows.length, "row")}`, ...data.notes].join(" · ")}
      </p>
      <details><summary>SQL</summary><${Code} text=${data.sql.join(";\n\n")} /></details>
    </div>
  `;
  return html`
    <${Card}><${Graph} nodes=${nodes} edges=${edges} selected=${step.name} onSelect=${(at) => choose({ at })} /><//>
    <${Card} title=${`Rows at ${step.name}`} actions=${actions}><${Loaded} from=${preview}>${rows}<//><//>
  `;
}
