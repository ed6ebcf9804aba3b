import { Game, type Table } from "@cardtable/client";
import { html, LitElement, nothing } from "lit";
import art from "../../art/art.css";
import { define } from "../../define.js";
import type { Key, Translate } from "../../text/translate.js";
import theme from "../../theme.css";
import { linkTo } from "../address.js";
import { type Guest, listSeeds, type SeedListing } from "../guest.js";
import fields from "../styles/fields.css";
import games from "../styles/games.css";
import lists from "../styles/lists.css";
import lobby from "../styles/lobby.css";
import { entrance } from "../views/entrance.js";
import { gameCard } from "../views/game-card.js";
import { otherTables, ownTables } from "../views/lists.js";
import { leaveDialog, problem } from "../views/messages.js";
import { seedList } from "../views/seeds.js";
import { Banner } from "./banner.js";
import { Listing } from "./listing.js";
import type { LobbyView, Work } from "./view.js";

const REFRESH_MS = 5000;

export class Lobby extends LitElement implements LobbyView {
  static override styles = [theme, art, fields, lobby, games, lists];
  static override properties = {
    t: {},
    guest: {},
    hasSeeds: {},
    seeds: { state: true },
    busy: { state: true },
    search: { state: true },
    wishes: { state: true },
    nameNote: { state: true },
    codeComplaint: { state: true },
    leaving: { state: true },
  };

  declare t: Translate;
  declare guest: Guest;
  hasSeeds = false;
  readonly listing = new Listing();
  seeds: SeedListing[] = [];
  busy = "";
  search = "";
  wishes: LobbyView["wishes"] = {};
  nameNote: Key | undefined;
  codeComplaint: Key | undefined;
  leaving: Table | undefined;
  readonly #banner = new Banner();
  #timer: number | undefined;
  #nameOnSeats = "";

  override connectedCallback(): void {
    super.connectedCallback();
    this.#timer = setInterval(this.#poll, REFRESH_MS);
    addEventListener("online", this.#catchUp);
    addEventListener("visibilitychange", this.#catchUp);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    clearInterval(this.#timer);
    removeEventListener("online", this.#catchUp);
    removeEventListener("visibilitychange", this.#catchUp);
    // In some browsers a tap on a button leaves the focus in the name, which then reports no change.
    this.renameSeats();
  }

  override firstUpdated(): void {
    this.#nameOnSeats = this.guest.name;
    this.#refresh();
  }

  override updated(): void {
    const dialog = this.renderRoot.querySelector("dialog");
    if (dialog && !dialog.open) dialog.showModal();
  }

  async run(control: string, work: Work): Promise<void> {
    if (this.busy) return;
    this.busy = control;
    this.#banner.clear();
    try {
      const table = await work(this.guest);
      // Whoever has followed a link meanwhile is not pulled away.
      if (table && this.isConnected) location.assign(linkTo({ table }));
    } catch (error) {
      this.#banner.actionFailed(error);
      // The usual cause is a row that is out of date.
      this.#refresh();
    }
    this.busy = "";
  }

  /** Not through `run`: the click that takes the focus from the name must still count. */
  async renameSeats(): Promise<void> {
    if (this.guest.name === this.#nameOnSeats) return;
    this.#nameOnSeats = this.guest.name;
    this.nameNote = "page.saving";
    try {
      await this.guest.renameSeats();
      this.nameNote = "page.saved";
      if (this.isConnected) await this.#refresh();
    } catch (error) {
      this.nameNote = "page.savedForNew";
      this.#banner.actionFailed(error);
    }
  }

  async loadSeeds(): Promise<void> {
    try {
      if (!this.seeds.length) this.seeds = await listSeeds();
    } catch (error) {
      this.#banner.actionFailed(error);
      this.requestUpdate();
    }
  }

  override render() {
    const dismiss = () => {
      this.#banner.clear();
      this.requestUpdate();
    };
    return html`
      ${problem(this.t, this.#banner.shown, dismiss)}${entrance(this)}${ownTables(this)}
      <div class="games">${[Game.KING, Game.SASAKKI].map((game) => gameCard(this, game))}</div>
      ${otherTables(this)}${this.hasSeeds ? seedList(this) : nothing}
      ${this.leaving ? leaveDialog(this, this.leaving) : nothing}`;
  }

  readonly #poll = () => document.hidden || this.#refresh();

  readonly #catchUp = () => {
    this.listing.doubtHistory();
    this.#poll();
  };

  async #refresh(): Promise<void> {
    try {
      await this.listing.refresh(this.guest);
      this.#banner.listsCame();
    } catch (error) {
      this.#banner.listsFailed(error);
    }
    this.requestUpdate();
  }
}

define("cardtable-lobby", Lobby);
