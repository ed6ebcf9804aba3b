import { EndReason } from "@cardtable/client";
import { html, nothing } from "lit";
import { icon } from "../../../art/icons.js";
import { contractName, placeName, signed } from "../../../text/words.js";
import { verdict } from "../../play/narration.js";
import type { View } from "../../view.js";
import { button, sheet } from "../parts.js";
import { portrait, side } from "../seat.js";
import { nextDeal } from "./waiting.js";

/** The players by their totals, after a deal and at the end of the match. */
export function standings(view: View) {
  const { t, table } = view;
  const { result } = table;
  const last = table.dealResults.at(-1);
  const totals = table.seats.map(({ score }) => score);
  const order = [0, 1, 2, 3].sort((a, b) => (totals[b] ?? 0) - (totals[a] ?? 0));
  const king = last?.king?.madeKing;
  const ending =
    king === undefined
      ? result && t.find(`result.${EndReason[result.endReason]}`)
      : t("result.madeKing", { name: view.nameInText(king) });
  const subtitle = result ? ending : last?.king && contractName(t, last.king);

  const row = (seat: number) => {
    const total = totals[seat] ?? 0;
    const place = totals.filter((other) => other > total).length + 1;
    const won = result?.winners.includes(seat);
    return html`<tr class="${won ? "winner" : ""} ${seat === table.you?.seat ? "me" : ""}">
      <th scope="row">
        <span class="who">
          <span class="rank">${won ? icon("trophy") : nothing}
            <span class=${won ? "unseen" : ""}>${placeName(t, place)}</span>
          </span>
          ${portrait(view, seat)}<bdi>${view.name(seat)}</bdi>
          ${last?.sasakki ? side(t, last.sasakki.redSeats.includes(seat)) : nothing}
        </span>
      </th>
      <td class="quiet">${signed(last?.scores[seat] ?? 0)}</td>
      <td><b>${signed(total)}</b></td>
    </tr>`;
  };

  return sheet(
    "standings",
    result ? verdict(t, table) : t("result.deal", { n: last?.dealNumber ?? 0 }),
    html`${subtitle ? html`<p class="quiet">${subtitle}</p>` : nothing}
      <table>
        <thead>
          <tr>
            <th scope="col"><span class="unseen">${t("scores.player")}</span></th>
            <th scope="col">${t("scores.deal")}</th>
            <th scope="col">${t("scores.total")}</th>
          </tr>
        </thead>
        <tbody>${order.map(row)}</tbody>
      </table>
      ${result ? afterMatch(view) : nextDeal(view)}`,
  );
}

function afterMatch({ t, table, open, playAgain }: View) {
  return html`<div class="buttons">
    ${button(t("action.scores"), () => open("scores"))}
    ${table.you && !table.managed ? button(t("action.again"), playAgain, "primary") : nothing}
  </div>`;
}
