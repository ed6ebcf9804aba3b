import { durationMs, type Timing, timestampMs } from "@cardtable/client";
import { html } from "lit";
import { face } from "../../art/card.js";
import { type Icon, icon } from "../../art/icons.js";
import type { Call, CallName } from "../visit/calls.js";
import "./countdown.js";
import type { View } from "../view.js";

const TOO_LONG = /^(.{12}).{3,}/u;

export function button(label: string, act: () => void, look = "", disabled = false) {
  return html`<button class="button ${look}" ?disabled=${disabled} @click=${act}>${label}</button>`;
}

/** A button that asks something of the server, and is busy until the table shows the answer. */
export function callButton(view: View, name: CallName, label: string, look: string, call: Call) {
  const { calls } = view.visit;
  const busy = calls.isBusy(name);
  return html`<button class="button ${look}" aria-disabled=${busy} aria-busy=${busy}
    @click=${() => calls.make(name, call)}>${sentence(label)}</button>`;
}

/** Text in which each name is cut short, so that a long one cannot crowd out the rest. */
export function sentence(text: string) {
  const name = (whole: string) => html`<bdi>${whole.replace(TOO_LONG, "$1…")}</bdi>`;
  const parts = text.split(/[\u2068\u2069]/).map((part, index) => (index % 2 ? name(part) : part));
  return html`<span class="sentence">${parts}</span>`;
}

export function roundButton(name: Icon, label: string, act: () => void, disabled = false) {
  return html`<button class="button round" aria-label=${label} title=${label} ?disabled=${disabled}
    @click=${act}>${icon(name)}</button>`;
}

/** Counts down to `end`, out of one of the table's clocks. */
export function countdown(view: View, end: number, clock: Exclude<keyof Timing, `$${string}`>) {
  const length = view.table.timing?.[clock];
  return html`<cardtable-countdown .end=${end} .length=${length ? durationMs(length) : 0}
    .t=${view.t} .now=${() => view.visit.session.serverNow()}></cardtable-countdown>`;
}

export function turnCountdown(view: View) {
  const { deadline } = view.table;
  return deadline && countdown(view, timestampMs(deadline), "turnTimeout");
}

export function windowCountdown(view: View) {
  const { window } = view;
  return (
    window && countdown(view, window.end, window.forReveal ? "revealWindow" : "interruptWindow")
  );
}

export function smallCards(cards: string[], label: string) {
  return html`<span class="small-cards" role="img" aria-label=${label}>
    ${cards.map((card) => face(card, true))}
  </span>`;
}

/** A box over the felt, which leaves the rest of the table in use. */
export function sheet(kind: string, title: string, content: unknown) {
  return html`<div class="over-felt ${kind}">
    <div class="sheet" role="group" aria-labelledby="sheet-title" tabindex="0">
      <h2 id="sheet-title">${sentence(title)}</h2>
      ${content}
    </div>
  </div>`;
}
