import { html } from "lit";
import type { SeedListing } from "../guest.js";
import type { LobbyView } from "../lobby/view.js";
import { action } from "./action.js";

/** The ready-made positions of `cardtable dev`. */
export function seedList(lobby: LobbyView) {
  const { t, seeds, search } = lobby;
  const words = search.toLowerCase().split(/\s+/);
  const matches = ({ name, description }: SeedListing) =>
    words.every((word) => `${name} ${description}`.toLowerCase().includes(word));
  const type = ({ target }: Event) => {
    lobby.search = (target as HTMLInputElement).value;
  };
  const row = ({ name, description }: SeedListing) => {
    const label = html`<b>${name}</b> <span class="quiet">${description}</span>`;
    return html`<li>${action(lobby, name, label, (guest) => guest.openSeed(name), "seed")}</li>`;
  };
  return html`<details class="list" @toggle=${() => lobby.loadSeeds()}>
    <summary><h2>${t("page.seeds")}</h2></summary>
    <label class="field">${t("page.search")}<input type="search" @input=${type} /></label>
    <ul class="seeds" lang="en">${seeds.filter(matches).map(row)}</ul>
  </details>`;
}
