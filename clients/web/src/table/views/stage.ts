import { html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { suitIcon } from "../../art/glyphs.js";
import { gameName } from "../../text/words.js";
import type { View } from "../view.js";
import { bar } from "./bar.js";
import { backs, centre, lastTaken } from "./centre.js";
import { dock } from "./dock.js";
import { hand } from "./hand.js";
import { seat } from "./seat.js";
import { chooser } from "./sheets/chooser.js";
import { standings } from "./sheets/standings.js";
import { voided } from "./sheets/voided.js";
import { waiting } from "./sheets/waiting.js";

export function felt(view: View | undefined) {
  const bare = view?.inPlay && !view.scene.plays.length && !view.window;
  return html`<div class="felt" aria-hidden="true"></div>
    <div class="emblem ${bare ? "" : "covered"}" aria-hidden="true"
      data-name=${view ? gameName(view.t, view.table.game) : ""}>
      <span>${[..."SHCD"].map(suitIcon)}</span>
    </div>`;
}

/** Everything on the table, in the order in which a screen reader meets it. */
export function stage(view: View) {
  const { table, inPlay } = view;
  const others = [0, 1, 2, 3].filter((number) => view.place(number) !== 0);
  const usual = table.result || table.dealResults.length ? standings : waiting;
  const between = table.king?.voidCause && !table.result ? voided : usual;
  return html`
    ${bar(view)}
    ${inPlay ? keyed(table.dealNumber, backs(view, others)) : nothing}
    ${others.map((number) => seat(view, number))}
    ${inPlay ? html`${lastTaken(view)}${centre(view)}${chooser(view)}` : between(view)}
    ${inPlay ? keyed(table.dealNumber, hand(view)) : nothing}
    ${dock(view)}`;
}
