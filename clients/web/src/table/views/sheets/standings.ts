import { EndReason, type Table } from "@cardtable/client";
import { html, nothing } from "lit";
import { icon } from "../../../art/icons.js";
import { isolated, safeName } from "../../../text/names.js";
import { contractName, listOf, placeName, signed } from "../../../text/words.js";
import { verdict } from "../../play/narration.js";
import type { View } from "../../view.js";
import { badge, side } from "../chips.js";
import { button, callButton, sentence, sheet } from "../parts.js";
import { portrait } from "../seat.js";
import { nextDeal } from "./next-deal.js";

const SEATS = [0, 1, 2, 3];

/** How a deal went, and at the end of the match, how the match did. */
export function standings(view: View) {
  const { t, table } = view;
  const { result } = table;
  const last = table.dealResults.at(-1);
  const wentOut = last?.sasakki?.finishOrder;
  // Between deals of Sasakki, the news is who went out when.
  const byDeal = !result && wentOut;
  const placeOf = (seat: number) =>
    byDeal ? byDeal.indexOf(seat) + 1 || SEATS.length : placeInMatch(table, seat);
  const order = [...SEATS].sort((a, b) => placeOf(a) - placeOf(b));

  const row = (seat: number) => {
    const won = result?.winners.includes(seat);
    const out = (wentOut?.indexOf(seat) ?? -1) + 1;
    const rank = html`<span class="rank">${won ? icon("trophy") : nothing}
      <span class=${won ? "unseen" : ""}>${placeName(t, placeOf(seat))}</span>
    </span>`;
    const again = view.visit.rematch?.accepted.includes(seat);
    return html`<tr class="${won ? "winner" : ""} ${seat === table.you?.seat ? "me" : ""}">
      <th scope="row">
        <span class="who">
          ${byDeal ? nothing : rank}${portrait(view, seat)}<bdi>${view.name(seat)}</bdi>
          ${last?.sasakki ? side(t, last.sasakki.redSeats.includes(seat)) : nothing}
          ${again ? badge("again", icon("check"), t("rematch.accepted")) : nothing}
        </span>
      </th>
      ${wentOut && html`<td class="out">${out ? placeName(t, out) : "–"}</td>`}
      <td class="quiet">${signed(last?.scores[seat] ?? 0)}</td>
      <td><b>${signed(table.seats[seat]?.score ?? 0)}</b></td>
    </tr>`;
  };

  const subtitle = result ? ending(view) : last?.king && contractName(t, last.king);
  return sheet(
    "standings",
    result ? verdict(t, table) : t("result.deal", { n: last?.dealNumber ?? 0 }),
    html`${subtitle ? html`<p class="quiet">${subtitle}</p>` : nothing}
      <table>
        <thead>
          <tr>
            <th scope="col"><span class="unseen">${t("scores.player")}</span></th>
            ${wentOut && html`<th scope="col">${t("scores.out")}</th>`}
            <th scope="col">${t("scores.deal")}</th>
            <th scope="col">${t("scores.total")}</th>
          </tr>
        </thead>
        <tbody>${order.map(row)}</tbody>
      </table>
      ${result ? afterMatch(view) : nextDeal(view)}`,
  );
}

/** A winner comes first whatever their total, as after making King or a forfeit. */
function placeInMatch({ seats, result }: Table, seat: number): number {
  const won = (each: number) => Number(result?.winners.includes(each) ?? 0);
  const total = (each: number) => seats[each]?.score ?? 0;
  return (
    SEATS.filter((other) => (won(other) - won(seat) || total(other) - total(seat)) > 0).length + 1
  );
}

function ending({ t, table: { result, dealResults }, nameInText }: View) {
  const king = dealResults.at(-1)?.king?.madeKing;
  if (king !== undefined) {
    const words = sentence(t("result.madeKing", { name: nameInText(king) }));
    return html`<span class="made-king">${icon("crown")}${words}</span>`;
  }
  const note = safeName(result?.note ?? "");
  const why = t.find(`result.${EndReason[result?.endReason ?? 0]}`);
  return [why, note && isolated(note)].filter(Boolean).join(" ");
}

function afterMatch(view: View) {
  const { t, table, may, open, visit } = view;
  const { accepted = [], isMissed = false } = visit.rematch ?? {};
  const others = accepted.filter((seat) => seat !== table.you?.seat).map(view.nameInText);
  const news = isMissed
    ? t("rematch.missed")
    : others.length > 0 && t("rematch.wanted", { names: listOf(t, others) });
  const again = callButton(view, "playAgain", t("action.again"), "primary", view.playAgain);
  return html`<div class="buttons">
    <p class="news" role="status">${news ? sentence(news) : nothing}</p>
    ${button(t("action.scores"), () => open("scores"))}
    ${may.playAgain && !isMissed ? again : nothing}
  </div>`;
}
