import { html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { suitIcon } from "../../art/glyphs.js";
import type { Translate } from "../../text/translate.js";
import { contractName, gameName, suitLetter } from "../../text/words.js";
import type { Deal, Match } from "../match.js";
import type { Position } from "../position.js";

/** The game, the choice of a deal, and what that deal is played for. */
export function bar(
  t: Translate,
  match: Match | undefined,
  shown: Deal | undefined,
  position: Position | undefined,
  choose: (deal: Deal) => void,
) {
  return html`<div class="bar">
    <slot name="corner"></slot>
    ${match ? html`<h2>${gameName(t, match.table.game)}</h2>` : nothing}
    ${match?.deals.length ? dealChooser(t, match, shown, choose) : nothing}
    ${position && stakes(t, position)}
  </div>`;
}

function dealChooser(
  t: Translate,
  { deals, table }: Match,
  shown: Deal | undefined,
  choose: (deal: Deal) => void,
) {
  const change = ({ target }: Event) => {
    const deal = deals[Number((target as HTMLSelectElement).value)];
    if (deal) choose(deal);
  };
  const about = ({ dealNumber, ending }: Deal) => {
    if (ending !== "scored") return t(`replay.${ending}`);
    const king = table.dealResults[dealNumber - 1]?.king;
    return king && contractName(t, king);
  };
  const option = (deal: Deal, index: number) => {
    const words = [t("replay.dealNumber", { n: deal.dealNumber }), about(deal)].filter(Boolean);
    return html`<option value=${index} .selected=${live(deal === shown)}>${words.join(": ")}</option>`;
  };
  return html`<select aria-label=${t("replay.deal")} @change=${change}>
    ${shown ? nothing : html`<option disabled selected>${t("replay.deal")}</option>`}
    ${deals.map(option)}
  </select>`;
}

function stakes(t: Translate, { king, sasakki }: Position) {
  if (king?.contract) {
    const suit = suitLetter(king.trumpSuit);
    return html`<p class="stakes">${suit ? suitIcon(suit) : nothing}${contractName(t, king)}</p>`;
  }
  const n = sasakki?.multiplier ?? 1;
  return n > 1 ? html`<p class="stakes">${t("table.multiplier", { n })}</p>` : nothing;
}
