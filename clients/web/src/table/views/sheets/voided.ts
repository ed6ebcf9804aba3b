import { html, nothing } from "lit";
import { cardNames } from "../../../text/words.js";
import { whyVoid } from "../../play/narration.js";
import type { View } from "../../view.js";
import { sentence, sheet, smallCards } from "../parts.js";
import { nextDeal } from "./next-deal.js";

/** The table after a void deal, which leaves the scores as they were. */
export function voided(view: View) {
  const { t, table } = view;
  return sheet(
    "voided",
    t("result.void", { n: table.dealNumber }),
    html`<p class="quiet">${whyVoid(t, table.king?.voidCause ?? 0)}</p>
      ${claim(view)}
      <p class="quiet">${t("void.again")}</p>
      ${nextDeal(view)}`,
  );
}

/** Who claimed, and the hand that they threw in. Only the event has these, so a reload loses them. */
function claim({ t, visit, nameInText }: View) {
  const { seat, proof } = visit.voided ?? {};
  if (seat === undefined) return nothing;
  const cards = proof?.hands[seat]?.cards;
  return html`<p>${sentence(t("void.claimed", { name: nameInText(seat) }))}</p>
    ${cards ? smallCards(cards, cardNames(t, ...cards)) : nothing}`;
}
