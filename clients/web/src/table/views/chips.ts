import { html, nothing } from "lit";
import { suitIcon } from "../../art/glyphs.js";
import { icon } from "../../art/icons.js";
import { placeName, signed } from "../../text/words.js";
import type { View } from "../view.js";

/** The small facts beside a seat's name. */
export function chips(view: View, number: number) {
  const { t, table, inPlay } = view;
  const { autopilot, left } = table.seats[number] ?? {};
  const away = left ? t("seat.left") : autopilot && t("action.autopilot");
  return [
    inPlay && kingChips(view, number),
    sasakkiChips(view, number),
    away && badge("away", icon(left ? "leave" : "autopilot"), away),
  ].map((chip) => chip || nothing);
}

function kingChips({ t, table: { king } }: View, number: number) {
  if (!king) return nothing;
  const points = king.points[number] ?? 0;
  const tricks = t("seat.tricks", { n: king.tricksWon[number] ?? 0 });
  return [
    king.declarer === number ? badge("declarer", icon("crown"), t("seat.declarer")) : nothing,
    king.contract
      ? html`<span class="chip tricks">${tricks}</span>
          <span class="chip points ${points < 0 ? "loss" : points ? "gain" : ""}">
            ${signed(points)}<span class="word">${t("seat.points")}</span>
          </span>`
      : nothing,
  ];
}

function sasakkiChips({ t, table: { sasakki, dealResults, dealNumber } }: View, number: number) {
  if (!sasakki) return nothing;
  const { redSeats, multiplier, finishOrder } = sasakki;
  const place = finishOrder.indexOf(number) + 1;
  const allKnown = multiplier > 1 || redSeats.length > 1 || dealResults.length === dealNumber;
  const isRed = redSeats.includes(number);
  return [
    isRed || allKnown ? side(t, isRed) : nothing,
    place ? html`<span class="chip place">${placeName(t, place)}</span>` : nothing,
  ];
}

export function side(t: View["t"], isRed: boolean) {
  return html`<span class="chip side">
    ${suitIcon(isRed ? "H" : "S")}<span class="word">${t(isRed ? "seat.red" : "seat.black")}</span>
  </span>`;
}

export function badge(kind: string, picture: unknown, label: string) {
  return html`<span class="chip ${kind}" role="img" aria-label=${label} title=${label}>
    ${picture}
  </span>`;
}
