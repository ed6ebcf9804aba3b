import { CardTableError, Game } from "@cardtable/client";
import { html, LitElement, nothing, type PropertyValues } from "lit";
import art from "../art/art.css";
import { define } from "../define.js";
import type { Translate } from "../text/translate.js";
import { errorText } from "../text/words.js";
import theme from "../theme.css";
import { gameCard } from "./game-card.js";
import { type Guest, listSeeds, type SeedListing } from "./guest.js";
import { seedList, tableLists } from "./lists.js";
import type { LobbyView } from "./lobby-view.js";
import fields from "./styles/fields.css";
import lobby from "./styles/lobby.css";
import { type Listing, listTables } from "./tables.js";

const REFRESH_MS = 5000;

export class Lobby extends LitElement implements LobbyView {
  static override styles = [theme, art, fields, lobby];
  static override properties = {
    t: {},
    guest: {},
    hasSeeds: {},
    listing: { state: true },
    seeds: { state: true },
    search: { state: true },
    problem: { state: true },
  };

  declare t: Translate;
  declare guest: Guest;
  hasSeeds = false;
  listing: Listing = { mine: [], others: [] };
  seeds: SeedListing[] = [];
  search = "";
  problem: { error: unknown; ofListing: boolean } | undefined;
  #timer: number | undefined;
  #busy = false;

  override connectedCallback(): void {
    super.connectedCallback();
    this.#timer = setInterval(() => document.hidden || this.#refresh(), REFRESH_MS);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    clearInterval(this.#timer);
  }

  override willUpdate(changed: PropertyValues): void {
    if (changed.has("guest")) this.#refresh();
  }

  async run(work: (guest: Guest) => Promise<string | undefined>): Promise<void> {
    if (this.#busy) return;
    this.#busy = true;
    this.problem = undefined;
    try {
      const table = await work(this.guest);
      if (table) location.assign(`#${new URLSearchParams({ table })}`);
      else await this.#refresh();
    } catch (error) {
      this.problem = { error, ofListing: false };
    }
    this.#busy = false;
  }

  async loadSeeds(): Promise<void> {
    try {
      if (!this.seeds.length) this.seeds = await listSeeds();
    } catch (error) {
      this.problem = { error, ofListing: false };
    }
  }

  override render() {
    const { t, problem } = this;
    const refused =
      problem?.error instanceof CardTableError && problem.error.reason === "PORTAL_ONLY";
    const text = problem && (refused ? t("page.elsewhere") : errorText(t, problem.error));
    return html`
      <div role="alert">${text ? html`<p class="problem">${text}</p>` : nothing}</div>
      <div class="games">${[Game.KING, Game.SASAKKI].map((game) => gameCard(this, game))}</div>
      ${tableLists(this)}${this.hasSeeds ? seedList(this) : nothing}`;
  }

  async #refresh(): Promise<void> {
    try {
      this.listing = await listTables(this.guest);
      if (this.problem?.ofListing) this.problem = undefined;
    } catch (error) {
      this.problem = { error, ofListing: true };
    }
  }
}

define("cardtable-lobby", Lobby);
