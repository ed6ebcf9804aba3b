import { html, LitElement, nothing } from "lit";
import art from "../art/art.css";
import { icon } from "../art/icons.js";
import { define } from "../define.js";
import { stored } from "../stored.js";
import "../table/element.js";
import { LANGUAGES, languageOf, translator } from "../text/translate.js";
import theme from "../theme.css";
import { chosenName, Guest, isFirstVisit, SERVER } from "./guest.js";
import "./lobby.js";
import fields from "./styles/fields.css";
import page from "./styles/page.css";

const chosenLanguage = stored("localStorage", "cardtable.language");
const LONGEST_NAME = 24;

/** The page at `/`: the lobby, or the table that the address names after its `#`. */
class Page extends LitElement {
  static override styles = [theme, art, fields, page];
  static override properties = { guests: { type: Boolean }, seeds: { type: Boolean } };

  guests = false;
  seeds = false;
  #t = translator(languageOf(chosenLanguage.get(), ...navigator.languages));
  #guest = this.#newGuest();
  #isNewcomer = isFirstVisit();

  constructor() {
    super();
    addEventListener("hashchange", () => this.requestUpdate());
  }

  override render() {
    document.documentElement.lang = this.#t.language;
    const address = new URLSearchParams(location.hash.slice(1));
    const tableId = address.get("table");
    const token = address.get("token") || (this.guests && this.#guest.token);
    if (!tableId || !token) {
      this.#isNewcomer = false;
      return this.#home();
    }
    return this.#isNewcomer && !address.has("token")
      ? this.#welcome()
      : this.#table(tableId, token);
  }

  override updated(): void {
    // So that the table's keys work at once.
    this.renderRoot.querySelector<HTMLElement>("cardtable-table")?.focus();
  }

  #newGuest(): Guest {
    return new Guest(chosenName.get() || this.#t("page.guest"));
  }

  #table(tableId: string, token: unknown) {
    const t = this.#t;
    const moved = ({ detail }: CustomEvent<{ tableId: string }>) => {
      const address = new URLSearchParams(location.hash.slice(1));
      address.set("table", detail.tableId);
      location.replace(`#${address}`);
    };
    return html`<main>
      <h1 class="unseen">cardtable</h1>
      <cardtable-table lang=${t.language} server=${SERVER} .tableId=${tableId} .token=${token}
        invite-url=${this.guests ? `${SERVER}#table=${encodeURIComponent(tableId)}` : nothing}
        @cardtable-leave=${() => location.assign("#")} @cardtable-table-change=${moved}>
        <a slot="corner" class="button round" href="#" aria-label=${t("page.lobby")}
          title=${t("page.lobby")}>${icon("back")}</a>
      </cardtable-table>
    </main>`;
  }

  /** Someone who comes by an invitation has not passed the lobby, where a name is given. */
  #welcome() {
    const enter = (event: Event) => {
      event.preventDefault();
      this.#isNewcomer = false;
      this.requestUpdate();
    };
    return html`<main>
      <form class="home welcome" @submit=${enter}>
        <h1>cardtable</h1>
        <p>${this.#t("page.invited")}</p>
        ${this.#nameField()}
        <button class="button primary">${this.#t("page.enter")}</button>
      </form>
    </main>`;
  }

  #home() {
    const t = this.#t;
    const lobby = html`<cardtable-lobby .t=${t} .guest=${this.#guest} .hasSeeds=${this.seeds}>
    </cardtable-lobby>`;
    return html`<div class="home">
      <header>
        <div>
          <h1>cardtable</h1>
          <p class="quiet">${t(this.guests ? "page.tagline" : "page.noGuests")}</p>
        </div>
        <div class="fields">${this.guests ? this.#nameField() : nothing}${this.#languages()}</div>
      </header>
      <main>${this.guests ? lobby : nothing}</main>
      <footer class="quiet"><a href="docs">${t("page.api")}</a><p>${t("translated")}</p></footer>
    </div>`;
  }

  #nameField() {
    const rename = ({ target }: Event) => {
      chosenName.set((target as HTMLInputElement).value.replace(/\p{Cc}/gu, " ").trim());
      this.#guest = this.#newGuest();
      this.requestUpdate();
    };
    return html`<label class="field">
      ${this.#t("page.name")}
      <input maxlength=${LONGEST_NAME} autocomplete="nickname" placeholder=${this.#t("page.guest")}
        .value=${chosenName.get()} @change=${rename} />
    </label>`;
  }

  #languages() {
    const choose = ({ target }: Event) => {
      chosenLanguage.set((target as HTMLSelectElement).value);
      this.#t = translator(languageOf(chosenLanguage.get()));
      this.#guest = this.#newGuest();
      this.requestUpdate();
    };
    const option = ([code, name]: [string, string]) =>
      html`<option value=${code} lang=${code} ?selected=${code === this.#t.language}>${name}</option>`;
    return html`<label class="field">
      ${this.#t("page.language")}
      <select @change=${choose}>${Object.entries(LANGUAGES).map(option)}</select>
    </label>`;
  }
}

define("cardtable-page", Page);
