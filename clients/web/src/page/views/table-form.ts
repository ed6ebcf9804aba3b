import { type Bot, Game } from "@cardtable/client";
import { html } from "lit";
import { botLevel } from "../../text/words.js";
import * as offers from "../lobby/offers.js";
import { type HouseRules, openTable, type Wishes } from "../lobby/opening.js";
import type { LobbyView, Work } from "../lobby/view.js";
import { action } from "./action.js";
import { checkbox, select } from "./fields.js";

export function tableForm(lobby: LobbyView, game: Game) {
  const { t } = lobby;
  const wishes = lobby.wishes[game] ?? offers.usualWishes(game);
  const wish = (changed: Wishes) => {
    lobby.wishes = { ...lobby.wishes, [game]: changed };
  };
  const set = (field: keyof Wishes) => (value: number | boolean) =>
    wish({ ...wishes, [field]: value });
  const level = (bot: Bot) => botLevel(t, bot);
  const clock = (n: number) => (n ? t("page.seconds", { n }) : t("page.noClock"));
  const open: Work = async (guest) => (await openTable(guest, wishes)).id;
  return html`<form>
    <div class="fields">
      ${select(t("page.friends"), [0, 1, 2, 3], wishes.friends, set("friends"))}
      ${select(t("page.level"), offers.LEVELS, wishes.bot, set("bot"), level)}
      ${select(t("page.deals"), offers.dealCounts(wishes), wishes.dealCount, set("dealCount"))}
      ${select(t("page.clock"), offers.CLOCKS, wishes.turnSeconds, set("turnSeconds"), clock)}
    </div>
    ${houseRules(lobby, wishes, (rules) => wish(offers.withRules(wishes, rules)))}
    ${checkbox(t("page.public"), wishes.isPublic, set("isPublic"))}
    ${action(lobby, `open ${game}`, t("page.create"), open, "button primary")}
  </form>`;
}

function houseRules({ t }: LobbyView, wishes: Wishes, choose: (rules: HouseRules) => void) {
  const rules = wishes.houseRules;
  const set = (name: string) => (value: boolean | number) => choose({ ...rules, [name]: value });
  const switches = offers
    .switchesOf(wishes.game)
    .map((name) => checkbox(t.find(`house.${name}`) ?? name, !!rules[name], set(name)));
  const legend = html`<legend>${t("rules.house")}</legend>`;
  if (wishes.game !== Game.KING) return html`<fieldset>${legend}${switches}</fieldset>`;

  const preset = offers.presetOf(rules) ?? "own";
  const presets = [...new Set([...Object.keys(offers.PRESETS), preset])];
  const usePreset = (name: string) => choose(offers.PRESETS[name] ?? rules);
  const presetName = (name: string) => t.find(`page.preset.${name}`) ?? name;
  const tricks = Number(rules.makeKingTricks ?? 0);
  const inTricks = (n: number) => (n ? t("page.tricks", { n }) : t("page.noMakeKing"));
  return html`<fieldset>
    ${legend}${select(t("page.preset"), presets, preset, usePreset, presetName)}
    <details>
      <summary>${t("page.eachRule")}</summary>
      ${switches}
      ${select(t("page.makeKing"), offers.KING_TRICKS, tricks, set("makeKingTricks"), inTricks)}
    </details>
  </fieldset>`;
}
