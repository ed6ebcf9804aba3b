import { html, LitElement, nothing } from "lit";
import art from "../art/art.css";
import { icon } from "../art/icons.js";
import { define } from "../define.js";
import "../embed.js";
import { replayIcon } from "../replay/icons.js";
import { stored } from "../stored.js";
import { LANGUAGES, languageOf, translator } from "../text/translate.js";
import theme from "../theme.css";
import { address, amendAddress, linkTo } from "./address.js";
import { Guest, isFirstVisit, SERVER } from "./guest.js";
import "./lobby/element.js";
import { chosenLevel } from "./lobby/opening.js";
import { ignoreSecondClicks } from "./second-clicks.js";
import fields from "./styles/fields.css";
import page from "./styles/page.css";
import { nameField } from "./views/fields.js";

const chosenLanguage = stored("localStorage", "cardtable.language");

/** The page at `/`: the lobby, or the table or the replay that the address names after its `#`. */
class Page extends LitElement {
  static override styles = [theme, art, fields, page];
  static override properties = { guests: { type: Boolean }, seeds: { type: Boolean } };

  guests = false;
  seeds = false;
  readonly #guest = new Guest();
  #t = translator(languageOf(chosenLanguage.get(), ...navigator.languages));
  #isNewcomer = isFirstVisit();
  #endedTableId = "";
  #focused: HTMLElement | null = null;

  constructor() {
    super();
    addEventListener("hashchange", () => this.requestUpdate());
    ignoreSecondClicks(this);
  }

  override render() {
    document.documentElement.lang = this.#t.language;
    const { table, replay, token: given, deal, attempt } = Object.fromEntries(address());
    const token = given || (this.guests && this.#guest.token);
    if (token && table && this.#isNewcomer && !given) return this.#welcome();
    this.#isNewcomer = false;
    if (token && table) return this.#table(table, token);
    if (token && replay) return this.#replay(replay, token, deal, attempt);
    return this.#home();
  }

  override updated(): void {
    // So that the keys work as soon as the screen shows.
    const screen = this.renderRoot.querySelector<HTMLElement>(".screen, .welcome input");
    if (screen !== this.#focused) screen?.focus();
    this.#focused = screen;
  }

  #table(tableId: string, token: unknown) {
    const t = this.#t;
    const given = address().get("token");
    const moved = ({ detail }: CustomEvent) => amendAddress({ table: detail.tableId });
    const ended = ({ detail }: CustomEvent) => {
      this.#endedTableId = detail.tableId;
      this.requestUpdate();
    };
    const renamed = ({ detail }: CustomEvent) => {
      if (!given) this.#guest.name = detail.displayName;
      this.requestUpdate();
    };
    const replay = linkTo({ replay: tableId, ...(given && { token: given }) });
    return html`<main>
      <h1 class="unseen">cardtable</h1>
      <cardtable-table class="screen" lang=${t.language} server=${SERVER} .tableId=${tableId}
        .token=${token} player-name=${given ? nothing : this.#guest.name}
        bot-level=${chosenLevel.get() || nothing}
        invite-url=${this.guests ? SERVER + linkTo({ table: tableId }) : nothing}
        @cardtable-leave=${() => location.assign("#")} @cardtable-table-change=${moved}
        @cardtable-match-end=${ended} @cardtable-rename=${renamed}>
        ${cornerLink("#", t("page.lobby"), icon("back"))}
        ${
          this.#endedTableId === tableId
            ? cornerLink(replay, t("page.replay"), replayIcon("replay"))
            : nothing
        }
      </cardtable-table>
    </main>`;
  }

  #replay(tableId: string, token: unknown, deal?: string, attempt?: string) {
    const t = this.#t;
    const chosen = ({ detail }: CustomEvent) =>
      amendAddress({ deal: detail.dealNumber, attempt: detail.attempt });
    return html`<main>
      <h1 class="unseen">cardtable</h1>
      <cardtable-replay class="screen" lang=${t.language} server=${SERVER} .tableId=${tableId}
        .token=${token} .dealNumber=${Number(deal) || 0} .attempt=${Number(attempt) || 0}
        @cardtable-deal-change=${chosen}>
        ${cornerLink("#", t("page.lobby"), icon("back"))}
      </cardtable-replay>
    </main>`;
  }

  /** Someone who comes by an invitation has not passed the lobby, where a name is given. */
  #welcome() {
    const t = this.#t;
    const enter = (event: SubmitEvent) => {
      event.preventDefault();
      this.#guest.name = `${new FormData(event.target as HTMLFormElement).get("name")}`;
      this.#isNewcomer = false;
      this.requestUpdate();
    };
    return html`<main>
      <form class="home welcome" @submit=${enter}>
        <h1>cardtable</h1>
        <p>${t("page.invited")}</p>
        ${nameField(t, "")}
        <button class="button primary">${t("page.enter")}</button>
      </form>
    </main>`;
  }

  #home() {
    const t = this.#t;
    const lobby = html`<cardtable-lobby .t=${t} .guest=${this.#guest} .hasSeeds=${this.seeds}>
    </cardtable-lobby>`;
    return html`<div class="home">
      <header class=${this.guests ? "over-lobby" : ""}>
        <h1>cardtable</h1>
        <p class="quiet">${t(this.guests ? "page.tagline" : "page.noGuests")}</p>
        ${this.#languages()}
      </header>
      <main>${this.guests ? lobby : nothing}</main>
      <footer class="quiet"><a href="docs">${t("page.api")}</a><p>${t("translated")}</p></footer>
    </div>`;
  }

  #languages() {
    const choose = ({ target }: Event) => {
      chosenLanguage.set((target as HTMLSelectElement).value);
      this.#t = translator(languageOf(chosenLanguage.get()));
      this.requestUpdate();
    };
    const option = ([code, name]: [string, string]) =>
      html`<option value=${code} lang=${code} ?selected=${code === this.#t.language}>${name}</option>`;
    return html`<label class="field">
      <span class="unseen">${this.#t("page.language")}</span>
      <select @change=${choose}>${Object.entries(LANGUAGES).map(option)}</select>
    </label>`;
  }
}

function cornerLink(href: string, label: string, picture: unknown) {
  return html`<a slot="corner" class="button round" href=${href} aria-label=${label}
    title=${label}>${picture}</a>`;
}

define("cardtable-page", Page);
