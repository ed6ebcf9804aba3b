import type { DealResult } from "@cardtable/client";
import { html, nothing } from "lit";
import { suitIcon } from "../../../art/glyphs.js";
import { icon } from "../../../art/icons.js";
import { contractName, signed } from "../../../text/words.js";
import type { View } from "../../view.js";

/** The score sheet: a line for each finished deal. */
export function scores(view: View) {
  const { t, table } = view;
  if (!table.dealResults.length) return html`<p>${t("scores.none")}</p>`;
  return html`<table class="scores">
    <thead>
      <tr>
        <th scope="col">${t("scores.deal")}</th>
        ${table.seats.map((_, seat) => html`<th scope="col"><bdi>${view.name(seat)}</bdi></th>`)}
      </tr>
    </thead>
    <tbody>${table.dealResults.map((result) => line(view, result))}</tbody>
    <tfoot>
      <tr>
        <th scope="row">${t("scores.total")}</th>
        ${table.seats.map(({ score }) => html`<td>${signed(score)}</td>`)}
      </tr>
    </tfoot>
  </table>`;
}

function line({ t }: View, { dealNumber, scores, king, sasakki }: DealResult) {
  const multiplier = sasakki && sasakki.multiplier > 1 ? `×${sasakki.multiplier}` : "";
  const mark = (label: string, picture: unknown) =>
    html`<span class="note" role="img" aria-label=${label} title=${label}>${picture}</span>`;
  const cell = (score: number, seat: number) => html`<td>
    ${king?.declarer === seat ? mark(t("seat.declarer"), icon("crown")) : nothing}
    ${king?.madeKing === seat ? mark(t("scores.madeKing"), icon("trophy")) : nothing}
    ${sasakki?.redSeats.includes(seat) ? mark(t("seat.red"), suitIcon("H")) : nothing}
    ${signed(score)}
  </td>`;
  return html`<tr>
    <th scope="row">
      ${dealNumber} <span class="quiet">${king ? contractName(t, king) : multiplier}</span>
    </th>
    ${scores.map(cell)}
  </tr>`;
}
