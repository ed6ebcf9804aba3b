import { Bot, Game, KingRulesSchema, SasakkiRulesSchema } from "@cardtable/client";
import { html } from "lit";
import { face } from "../art/card.js";
import type { Translate } from "../text/translate.js";
import { botLevel, gameName } from "../text/words.js";
import type { LobbyView } from "./lobby-view.js";
import { openTable, type Wishes } from "./tables.js";

const KING = {
  cover: "JC QS KH QD JS",
  deals: [1, 4, 8, 12, 20],
  usual: 20,
  rules: KingRulesSchema,
};
const SASAKKI = {
  cover: "10D 4C 4H AS 10H",
  deals: [1, 2, 4, 8, 16],
  usual: 4,
  rules: SasakkiRulesSchema,
};
const NOT_OFFERED = ["make_king_tricks", "short_match"];
const LEVELS = Object.values(Bot).filter((level): level is Bot => Number(level) > 0);

/** One game in the lobby, with the three ways to start it. */
export function gameCard(lobby: LobbyView, game: Game) {
  const { t } = lobby;
  const offer = game === Game.KING ? KING : SASAKKI;
  const open = (wishes: Wishes) =>
    lobby.run(async ({ player }) => (await openTable(player, wishes)).id);
  const quick = () => lobby.run(async ({ player }) => (await player.quickJoin({ game })).table.id);
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    open(wishesFrom(game, new FormData(event.target as HTMLFormElement)));
  };
  return html`<section class="game" aria-labelledby="game-${game}">
    <div class="cover ${Game[game]?.toLowerCase()}">
      ${offer.cover.split(" ").map((card) => face(card))}
    </div>
    <h2 id="game-${game}">${gameName(t, game)}</h2>
    <p class="quiet">${t.find(`page.about.${Game[game]}`)}</p>
    <div class="starts">
      <button class="button primary" @click=${() => open({ game })}>${t("page.play")}</button>
      <button class="button" @click=${quick}>${t("page.quick")}</button>
    </div>
    <details>
      <summary>${t("page.new")}</summary>
      <form @submit=${submit}>${form(t, offer)}</form>
    </details>
  </section>`;
}

function form(t: Translate, { deals, usual, rules }: typeof KING | typeof SASAKKI) {
  const clock = (n: number) => (n ? t("page.seconds", { n }) : t("page.noClock"));
  const rule = ({ localName }: { localName: string }) =>
    checkbox(t.find(`house.${localName}`) ?? localName, "rule", localName);
  // A tick cannot give a number, and a short match would not allow every count of deals above.
  const switches = rules.fields.filter(({ name }) => !NOT_OFFERED.includes(name));
  return html`<div class="fields">
      ${select(t("page.friends"), "friends", [0, 1, 2, 3], 1)}
      ${select(t("page.level"), "bot", LEVELS, Bot.STEADY, (level) => botLevel(t, level))}
      ${select(t("page.deals"), "deals", deals, usual)}
      ${select(t("page.clock"), "clock", [0, 15, 30, 60], 30, clock)}
    </div>
    <fieldset><legend>${t("rules.house")}</legend>${switches.map(rule)}</fieldset>
    ${checkbox(t("page.public"), "public")}
    <button class="button primary">${t("page.create")}</button>`;
}

function wishesFrom(game: Game, data: FormData): Wishes {
  return {
    game,
    friends: Number(data.get("friends")),
    bot: Number(data.get("bot")),
    dealCount: Number(data.get("deals")),
    turnSeconds: Number(data.get("clock")),
    isPublic: data.has("public"),
    houseRules: Object.fromEntries(data.getAll("rule").map((name) => [name, true])),
  };
}

function select(
  label: string,
  name: string,
  values: number[],
  chosen: number,
  text: (value: number) => string = String,
) {
  const option = (value: number) =>
    html`<option value=${value} ?selected=${value === chosen}>${text(value)}</option>`;
  return html`<label class="field">${label}<select name=${name}>${values.map(option)}</select></label>`;
}

function checkbox(label: string, name: string, value = "on") {
  return html`<label class="check"><input type="checkbox" name=${name} value=${value} />${label}</label>`;
}
