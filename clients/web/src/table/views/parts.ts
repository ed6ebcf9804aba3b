import { durationMs, type Timing, timestampMs } from "@cardtable/client";
import { html } from "lit";
import { face } from "../../art/card.js";
import { type Icon, icon } from "../../art/icons.js";
import "./countdown.js";
import type { View } from "../view.js";

export function button(label: string, act: () => void, look = "", disabled = false) {
  return html`<button class="button ${look}" ?disabled=${disabled} @click=${act}>${label}</button>`;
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
      <h2 id="sheet-title">${title}</h2>
      ${content}
    </div>
  </div>`;
}
