import { CardTableError, type Token } from "@cardtable/client";
import { html, LitElement, nothing, type PropertyValues } from "lit";
import art from "../art/art.css";
import { define } from "../define.js";
import { languageOf, translator } from "../text/translate.js";
import theme from "../theme.css";
import { onKey } from "./keyboard.js";
import { type Deal, Match } from "./match.js";
import { Playback } from "./playback.js";
import board from "./styles/board.css";
import frame from "./styles/frame.css";
import small from "./styles/small.css";
import { bar } from "./views/bar.js";
import { felt } from "./views/board.js";
import { commentary } from "./views/commentary.js";
import { controls } from "./views/controls.js";
import { message } from "./views/message.js";

/** `<cardtable-replay>`. docs/web-replay.md describes its attributes and events. */
export class Replay extends LitElement {
  static override styles = [theme, art, frame, board, small];
  static override properties = {
    server: {},
    tableId: { attribute: "table-id" },
    token: {},
    dealNumber: { attribute: "deal-number", type: Number },
    attempt: { type: Number },
    lang: { noAccessor: true },
  };

  server = "";
  tableId = "";
  token: Token = "";
  dealNumber = 0;
  attempt = 0;

  #match: Match | undefined;
  #playback: Playback | undefined;
  #failure: CardTableError | undefined;
  #loading = new AbortController();

  override attributeChangedCallback(name: string, old: string | null, value: string | null): void {
    if (name === "lang") this.requestUpdate();
    else super.attributeChangedCallback(name, old, value);
  }

  override connectedCallback(): void {
    super.connectedCallback();
    if (this.hasUpdated && !this.#playback) this.#load();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#loading.abort();
    this.#playback?.pause();
  }

  override focus(options?: FocusOptions): void {
    this.updateComplete.then(() => this.renderRoot.querySelector("section")?.focus(options));
  }

  override willUpdate(changed: PropertyValues): void {
    // A framework may pass a new function on every render, which is no reason to start again.
    const sameSource = [this.token, changed.get("token")].every((it) => typeof it === "function");
    const isOtherMatch =
      changed.has("server") || changed.has("tableId") || (changed.has("token") && !sameSource);
    if (isOtherMatch) this.#match = undefined;
    if (isOtherMatch || changed.has("dealNumber") || changed.has("attempt")) this.#load();
  }

  override render() {
    const stated = this.closest("[lang]")?.getAttribute("lang");
    const t = translator(stated ? languageOf(stated) : languageOf(...navigator.languages));
    const [match, playback] = [this.#match, this.#playback];
    const view = match &&
      playback && { t, table: match.table, playback, position: playback.position };
    const retry = () => {
      this.focus();
      this.#load();
    };
    return html`<section class="root" lang=${t.language} aria-label=${t("replay")} tabindex="-1"
      @keydown=${(event: KeyboardEvent) => playback && onKey(event, playback)}>
      ${bar(t, match, this.#deal, view?.position, (deal) => this.#choose(deal))}
      ${view ? felt(view) : message(t, match, this.#failure, retry)}
      ${view ? html`${commentary(view)}${controls(view)}` : nothing}
    </section>`;
  }

  get #deal(): Deal | undefined {
    return this.#match?.find(Number(this.dealNumber), Number(this.attempt));
  }

  #choose({ dealNumber, attempt }: Deal): void {
    Object.assign(this, { dealNumber, attempt });
    this.#emit("deal-change", { tableId: this.tableId, dealNumber, attempt });
  }

  async #load(): Promise<void> {
    this.#loading.abort();
    this.#loading = new AbortController();
    this.#playback?.pause();
    this.#playback = this.#failure = undefined;
    this.requestUpdate();
    if (!this.isConnected || !this.tableId || !this.token) return;
    const { signal } = this.#loading;
    try {
      // A deal that is not known may have ended since the table was read.
      const match = (this.#deal && this.#match) || (await this.#open(signal));
      signal.throwIfAborted();
      this.#match = match;
      this.requestUpdate();
      if (!this.#deal) throw new CardTableError("WRONG_PHASE", "That deal has not been finished");
      const replay = await match.replay(this.#deal, signal);
      signal.throwIfAborted();
      const pace = () => Number.parseFloat(getComputedStyle(this).getPropertyValue("--pace")) || 0;
      this.#playback = new Playback(replay, () => this.requestUpdate(), pace);
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof CardTableError)) throw error;
      this.#failure = error;
      this.#emit("error", { reason: error.reason, message: error.message });
    }
    this.requestUpdate();
  }

  #open(signal: AbortSignal): Promise<Match> {
    const renew = () => (typeof this.token === "function" ? this.token() : this.token);
    const token = typeof this.token === "function" ? renew : this.token;
    const server = this.server || new URL(".", import.meta.url);
    return Match.open(server, token, this.tableId, signal);
  }

  #emit(name: "deal-change" | "error", detail: object): void {
    const options = { detail, bubbles: true, composed: true };
    this.dispatchEvent(new CustomEvent(`cardtable-${name}`, options));
  }
}

define("cardtable-replay", Replay);
