import { Contract } from "@cardtable/client";
import { html, nothing } from "lit";
import { suitIcon } from "../../art/glyphs.js";
import { type Icon, icon } from "../../art/icons.js";
import { contractName, gameName, suitLetter } from "../../text/words.js";
import type { View } from "../view.js";
import { roundButton } from "./parts.js";

/** In a narrower bar they would run into the top seat. */
const ROOM_FOR_TOOLS = 1160;

export interface Tool {
  icon: Icon;
  label: string;
  act(): void;
  pressed?: boolean;
}

export function bar(view: View) {
  const { t, table, frame } = view;
  const deal = t("table.deal", { n: table.dealNumber || 1, count: table.dealCount });
  const roomy = frame.size === "wide" && frame.width >= ROOM_FOR_TOOLS;
  return html`<div class="bar">
    <div class="title">
      <slot name="corner"></slot>
      <p><b>${gameName(t, table.game)}</b><span class="quiet">${deal}</span></p>
    </div>
    ${stakes(view)}
    <div class="tools">
      ${roomy ? tools(view).map(toolButton) : frame.size === "watch" ? nothing : menuButton(view)}
    </div>
  </div>`;
}

export const menuButton = ({ t, open }: View) =>
  roundButton("menu", t("action.menu"), () => open("menu"));

/** What the bar offers, or on a small screen the menu. */
export function tools(view: View): Tool[] {
  const { t, table, may, open, visit } = view;
  const seat = table.result ? undefined : table.you && table.seats[table.you.seat];
  const autopilot: Tool = {
    icon: "autopilot",
    label: t("action.autopilot"),
    pressed: seat?.autopilot,
    act: () => visit.calls.make("autopilot", (it) => it.setAutopilot(table, !seat?.autopilot)),
  };
  const pause: Tool = {
    icon: "pause",
    label: t("action.pause"),
    pressed: !!table.paused,
    act: () =>
      visit.calls.make("pause", (it) =>
        table.paused ? it.resumeTable(table) : it.pauseTable(table),
      ),
  };
  return [
    ...(may.pause && (table.dealNumber || table.paused) ? [pause] : []),
    { icon: "scores", label: t("action.scores"), act: () => open("scores") },
    { icon: "rules", label: t("action.rules"), act: () => open("rules") },
    ...(seat ? [autopilot] : []),
    { icon: "leave", label: t("action.leave"), act: seat ? () => open("leave") : view.leave },
  ];
}

function toolButton({ icon: name, label, act, pressed }: Tool) {
  return html`<button class="button round" aria-label=${label} title=${label}
    aria-pressed=${pressed ?? nothing} @click=${act}>${icon(name)}</button>`;
}

/** What this deal is played for. */
function stakes({ t, table: { king, sasakki }, inPlay, frame }: View) {
  if (!inPlay) return nothing;
  if (king?.contract) {
    const suit = suitLetter(king.trumpSuit);
    const short = frame.size === "watch" && suit;
    return html`<p class="stakes">
      ${suit && suitIcon(suit)}
      <b class=${short ? "unseen" : ""}>${contractName(t, king)}</b>
      <span>${t.find(`worth.${Contract[king.contract]}`)}</span>
    </p>`;
  }
  const n = sasakki?.multiplier ?? 1;
  return n > 1 ? html`<p class="stakes"><b>${t("table.multiplier", { n })}</b></p>` : nothing;
}
