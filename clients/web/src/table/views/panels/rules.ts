import { Combination, Contract, Game } from "@cardtable/client";
import { html, nothing } from "lit";
import type { Key } from "../../../text/translate.js";
import {
  cardNames,
  combinationName,
  contractName,
  gameName,
  houseRules,
} from "../../../text/words.js";
import type { View } from "../../view.js";
import { smallCards } from "../parts.js";

const EXAMPLES: [Combination, string][] = [
  [Combination.SINGLE, "9C"],
  [Combination.PAIR, "9C 9H"],
  [Combination.SEQUENCE, "QC KD AH"],
  [Combination.THREE, "5C 5D 5S"],
  [Combination.SASAKKI, "4C 4H AS"],
  [Combination.FOUR, "6C 6D 6H 6S"],
  [Combination.RED_PIG, "10H 10D"],
  [Combination.BLACK_PIG, "10S 10C"],
];

/** The game in words, for people. Nothing here decides what may be played. */
export function rules(view: View) {
  const { t, table } = view;
  const house = houseRules(table.kingRules ?? table.sasakkiRules).filter(([, on]) => on);
  const item = ([name, value]: (typeof house)[number]) =>
    html`<li>${t.find(`house.${name}`) ? t(`house.${name}` as Key, { n: Number(value) }) : name}</li>`;
  return html`
    ${
      house.length
        ? html`<h3>${t("rules.house")}</h3>
            <ul>${house.map(item)}</ul>
            ${house.some(([name]) => name.startsWith("redeal")) ? html`<p>${t("rules.KING.redeals")}</p>` : nothing}
            <h3>${gameName(t, table.game)}</h3>`
        : nothing
    }
    ${table.game === Game.KING ? king(view) : sasakki(view)}
    <h3>${t("rules.keyboard")}</h3>
    <p>${t("rules.keys")}</p>
    ${t("translated") ? html`<p class="quiet">${t("translated")}</p>` : nothing}`;
}

function king({ t, table }: View) {
  const contracts = Object.values(Contract).filter((it): it is Contract => Number(it) > 0);
  const term = (contract: Contract) => html`<div>
    <dt>${contractName(t, { contract })}</dt>
    <dd>${t.find(`worth.${Contract[contract]}`)}</dd>
  </div>`;
  return html`<p>${t("rules.KING.aim")}</p>
    <p>${t(table.kingRules?.shortMatch ? "rules.KING.declaringShort" : "rules.KING.declaring")}</p>
    <dl>${contracts.map(term)}</dl>
    <p>${t("rules.KING.tricks")}</p>
    <p>${t("rules.KING.duties")}</p>`;
}

function sasakki({ t }: View) {
  const term = ([combination, example]: (typeof EXAMPLES)[number]) => html`<div>
    <dt>${combinationName(t, combination)}</dt>
    <dd>${smallCards(example.split(" "), cardNames(t, ...example.split(" ")))}</dd>
  </div>`;
  return html`<p>${t("rules.SASAKKI.aim")}</p>
    <p>${t("rules.SASAKKI.combinations")}</p>
    <dl>${EXAMPLES.map(term)}</dl>
    <p>${t("rules.SASAKKI.interrupts")}</p>
    <p>${t("rules.SASAKKI.sides")}</p>
    <p>${t("rules.SASAKKI.scoring")}</p>`;
}
