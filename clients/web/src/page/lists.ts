import type { Table } from "@cardtable/client";
import { html, nothing } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { gameName, nameInText } from "../text/words.js";
import type { SeedListing } from "./guest.js";
import type { LobbyView } from "./lobby-view.js";

export function tableLists(lobby: LobbyView) {
  const { t, listing } = lobby;
  const list = (tables: Table[], mine: boolean) => html`<ul>
    ${repeat(
      tables,
      ({ id }) => id,
      (table) => tableRow(lobby, table, mine),
    )}
  </ul>`;
  return html`
    ${
      listing.mine.length
        ? html`<section class="list" aria-labelledby="yours">
            <h2 id="yours">${t("page.yours")}</h2>${list(listing.mine, true)}
          </section>`
        : nothing
    }
    <section class="list" aria-labelledby="public">
      <h2 id="public">${t("page.tables")}</h2>
      ${
        listing.others.length
          ? list(listing.others, false)
          : html`<p class="quiet">${t("page.noTables")}</p>`
      }
    </section>`;
}

function tableRow(lobby: LobbyView, table: Table, mine: boolean) {
  const { t } = lobby;
  const taken = table.seats.flatMap(({ playerId, bot }, seat) => (playerId || bot ? [seat] : []));
  const open = table.seats.length - taken.length;
  const progress = open
    ? t("waiting.seats", { n: open })
    : t("table.deal", { n: table.dealNumber || 1, count: table.dealCount });
  const join = () => lobby.run(async ({ player }) => (await player.joinTable(table)).table.id);
  const leave = () => {
    if (!table.dealNumber || confirm(t("leave.forGood"))) {
      lobby.run(({ player }) => player.leaveTable(table).then(() => undefined));
    }
  };
  return html`<li>
    <p>
      <span><b>${gameName(t, table.game)}</b> · ${progress}</span>
      <span class="quiet">${taken.map((seat) => nameInText(t, table, seat)).join(", ")}</span>
    </p>
    ${mine ? html`<button class="button" @click=${leave}>${t("action.leave")}</button>` : nothing}
    <a class="button ${mine ? "primary" : ""}" href="#table=${encodeURIComponent(table.id)}">
      ${t(mine ? "page.resume" : "page.watch")}
    </a>
    ${
      open && !mine && !table.managed
        ? html`<button class="button primary" @click=${join}>${t("page.join")}</button>`
        : nothing
    }
  </li>`;
}

export function seedList(lobby: LobbyView) {
  const { t, seeds, search } = lobby;
  const words = search.toLowerCase().split(/\s+/);
  const matches = ({ name, description }: SeedListing) =>
    words.every((word) => `${name} ${description}`.toLowerCase().includes(word));
  const type = ({ target }: Event) => {
    lobby.search = (target as HTMLInputElement).value;
  };
  const row = ({ name, description }: SeedListing) => html`<li>
    <button class="seed" @click=${() => lobby.run((guest) => guest.openSeed(name))}>
      <b>${name}</b> <span class="quiet">${description}</span>
    </button>
  </li>`;
  return html`<details class="list" @toggle=${() => lobby.loadSeeds()}>
    <summary><h2>${t("page.seeds")}</h2></summary>
    <label class="field">${t("page.search")}<input type="search" @input=${type} /></label>
    <ul class="seeds" lang="en">${seeds.filter(matches).map(row)}</ul>
  </details>`;
}
