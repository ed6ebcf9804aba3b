import { Game } from "@cardtable/client";
import { html } from "lit";
import { face } from "../../art/card.js";
import { gameName } from "../../text/words.js";
import { openTable } from "../lobby/opening.js";
import type { LobbyView, Work } from "../lobby/view.js";
import { action } from "./action.js";
import { tableForm } from "./table-form.js";

const COVERS: Partial<Record<Game, string>> = {
  [Game.KING]: "JC QS KH QD JS",
  [Game.SASAKKI]: "10D 4C 4H AS 10H",
};

/** One game in the lobby, with the three ways to start it. */
export function gameCard(lobby: LobbyView, game: Game) {
  const { t } = lobby;
  const againstBots: Work = async (guest) => (await openTable(guest, { game })).id;
  const quick: Work = async ({ player, name }) =>
    (await player.quickJoin({ game, displayName: name })).table.id;
  return html`<section class="game" aria-labelledby="game-${game}">
    <div class="cover ${Game[game]?.toLowerCase()}">
      ${COVERS[game]?.split(" ").map((card) => face(card))}
    </div>
    <h2 id="game-${game}">${gameName(t, game)}</h2>
    <p class="quiet">${t.find(`page.about.${Game[game]}`)}</p>
    <div class="starts">
      ${action(lobby, `bots ${game}`, t("page.play"), againstBots, "button primary")}
      ${action(lobby, `quick ${game}`, t("page.quick"), quick)}
    </div>
    <details>
      <summary>${t("page.new")}</summary>
      ${tableForm(lobby, game)}
    </details>
  </section>`;
}
