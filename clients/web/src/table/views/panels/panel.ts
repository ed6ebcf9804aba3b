import type { Table } from "@cardtable/client";
import { html, nothing } from "lit";
import { icon } from "../../../art/icons.js";
import type { Key } from "../../../text/translate.js";
import type { PanelName, View } from "../../view.js";
import { peopleAt } from "../../visit/offers.js";
import { type Tool, tools } from "../bar.js";
import { button, roundButton } from "../parts.js";
import { rename } from "./rename.js";
import { rules } from "./rules.js";
import { scores } from "./scores.js";

const PANELS: Record<PanelName, [title: Key, content: (view: View) => unknown]> = {
  menu: ["action.menu", menu],
  scores: ["action.scores", scores],
  rules: ["action.rules", rules],
  rename: ["action.rename", rename],
  leave: ["leave.title", leave],
};

/** Covers the table, but unlike a modal dialog leaves the page around it in use. */
export function panel(view: View, name: PanelName) {
  const { t, open } = view;
  const [title, content] = PANELS[name];
  const close = () => open(undefined);
  return html`<div class="shade" @click=${(e: Event) => e.target === e.currentTarget && close()}>
    <div class="panel ${name}" role="dialog" aria-labelledby="panel-title" tabindex="-1">
      <div class="heading">
        <h2 id="panel-title">${t(title)}</h2>
        ${roundButton("close", t("action.close"), close)}
      </div>
      <div class="content" tabindex="0">${content(view)}</div>
    </div>
  </div>`;
}

function menu(view: View) {
  const { t, table, moves, controls, may, open } = view;
  const hint: Tool = { icon: "hint", label: t("action.hint"), act: () => controls.askForHint() };
  const name: Tool = { icon: "pencil", label: t("action.rename"), act: () => open("rename") };
  const entry = ({ icon: picture, label, act, pressed }: Tool) => {
    const choose = () => {
      open(undefined);
      act();
    };
    return html`<button class="button" aria-pressed=${pressed ?? nothing} @click=${choose}>
      ${icon(picture)}${label}
    </button>`;
  };
  const entries = tools(view);
  if (may.rename) entries.splice(-1, 0, name);
  if (moves.length && !table.managed) entries.unshift(hint);
  return entries.map(entry);
}

function leave({ t, table, open, leave }: View) {
  return html`<p>${t(costOfLeaving(table))}</p>
    <div class="buttons">
      ${button(t("action.stay"), () => open(undefined))}
      ${button(t("action.leave"), leave, "primary")}
    </div>`;
}

function costOfLeaving(table: Table): Key {
  if (peopleAt(table).length === 1) return "leave.endsIt";
  if (!table.dealNumber) return "leave.freeSeat";
  return table.managed ? "leave.forGood" : "leave.canReturn";
}
