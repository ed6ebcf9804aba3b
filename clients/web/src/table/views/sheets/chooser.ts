import { Contract, type ContractCount, type Move, MoveKind, Suit } from "@cardtable/client";
import { html, nothing } from "lit";
import { suitIcon } from "../../../art/glyphs.js";
import { icon } from "../../../art/icons.js";
import { contractName, suitLetter } from "../../../text/words.js";
import { findMove } from "../../play/moves.js";
import type { View } from "../../view.js";
import { sheet } from "../parts.js";

const SUITS = [Suit.SPADES, Suit.HEARTS, Suit.CLUBS, Suit.DIAMONDS];

/** King's contracts, for the declarer. */
export function chooser(view: View) {
  const { t, table, moves } = view;
  const { king, you } = table;
  if (!king || !you || !findMove(moves, MoveKind.DECLARE_CONTRACT)) return nothing;
  const penalties = king.penaltiesLeft[you.seat] ?? 0;
  const trumps = king.trumpsLeft[you.seat] ?? 0;
  return sheet(
    "chooser",
    t("prompt.choose"),
    html`<p class="quiet">${t("chooser.quota", { penalties, trumps })}</p>
      <div class="contracts">${king.contractsLeft.map((count) => penalty(view, count))}</div>
      <div class="trumps">
        <p><b>${t("contract.TRUMP")}</b><span class="quiet">${t("worth.TRUMP")}</span></p>
        ${SUITS.map((suit) => trump(view, suit))}
      </div>`,
  );
}

function penalty(view: View, { contract, count }: ContractCount) {
  const { t } = view;
  const content = html`<b>${contractName(t, { contract })}</b>
    <span class="quiet worth">${t.find(`worth.${Contract[contract]}`)}</span>
    <span class="left">${view.frame.size === "watch" ? `×${count}` : t("chooser.left", { n: count })}</span>`;
  return choice(view, (move) => move.contract === contract, content);
}

function trump(view: View, trumpSuit: Suit) {
  const content = html`${suitIcon(suitLetter(trumpSuit))}
    <span class="unseen">${contractName(view.t, { trumpSuit })}</span>`;
  return choice(view, (move) => move.trumpSuit === trumpSuit, content);
}

function choice({ moves, controls }: View, matches: (move: Move) => boolean, content: unknown) {
  const move = moves.find(matches);
  const hinted = controls.hint && matches(controls.hint);
  return html`<button class="choice ${hinted ? "hinted" : ""}" ?disabled=${!move}
    @click=${() => controls.make(move)}>
    ${content}${hinted ? html`<span class="mark">${icon("hint")}</span>` : nothing}
  </button>`;
}
