import { html, nothing } from "lit";
import { icon } from "../../../art/icons.js";
import type { Key } from "../../../text/translate.js";
import type { PanelName, View } from "../../view.js";
import { type Tool, tools } from "../bar.js";
import { button, roundButton } from "../parts.js";
import { rules } from "./rules.js";
import { scores } from "./scores.js";

const PANELS: Record<PanelName, [title: Key, content: (view: View) => unknown]> = {
  menu: ["action.menu", menu],
  scores: ["action.scores", scores],
  rules: ["action.rules", rules],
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
  const { t, table, moves, controls, open } = view;
  const hint: Tool = { icon: "hint", label: t("action.hint"), act: () => controls.askForHint() };
  const entry = ({ icon: name, label, act, pressed }: Tool) => {
    const choose = () => {
      open(undefined);
      act();
    };
    return html`<button class="button" aria-pressed=${pressed ?? nothing} @click=${choose}>
      ${icon(name)}${label}
    </button>`;
  };
  return [...(moves.length && !table.managed ? [hint] : []), ...tools(view)].map(entry);
}

function leave({ t, table, open, leave }: View) {
  return html`<p>${t(table.dealNumber ? "leave.forGood" : "leave.freeSeat")}</p>
    <div class="buttons">
      ${button(t("action.stay"), () => open(undefined))}
      ${button(t("action.leave"), leave, "primary")}
    </div>`;
}
