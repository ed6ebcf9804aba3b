import { Bot, CardTableError, type Token } from "@cardtable/client";
import { html, LitElement, type PropertyValues } from "lit";
import { define } from "../define.js";
import { languageOf, type Translate, translator } from "../text/translate.js";
import { DoublePress } from "./input/double-press.js";
import { FocusKeeper } from "./input/focus.js";
import { isArrow, onKey } from "./input/keyboard.js";
import { type Frame, frameOf } from "./layout/frame.js";
import type { Spot } from "./layout/spots.js";
import { emit, emitFor } from "./outward.js";
import { styles } from "./styles/all.js";
import { type PanelName, type Stage, viewOf } from "./view.js";
import { announcements, connecting, notice } from "./views/messages.js";
import { panel } from "./views/panels/panel.js";
import { felt, stage } from "./views/stage.js";
import { Visit } from "./visit/visit.js";

/** `<cardtable-table>`. docs/web.md describes its attributes, events and CSS properties. */
export class CardTable extends LitElement {
  static override styles = styles;
  static override properties = {
    server: {},
    tableId: { attribute: "table-id", reflect: true, useDefault: true },
    token: {},
    inviteUrl: { attribute: "invite-url" },
    playerName: { attribute: "player-name" },
    botLevel: { attribute: "bot-level" },
    lang: { noAccessor: true },
  };

  server = "";
  tableId = "";
  token: Token = "";
  inviteUrl = "";
  playerName = "";
  botLevel = "";

  #visit: Visit | undefined;
  #failure: CardTableError | undefined;
  #frame: Frame = frameOf(800, 600);
  #panel: PanelName | undefined;
  readonly #handSpots = new Map<string, Spot>();
  readonly #focus = new FocusKeeper();
  readonly #presses = new DoublePress(this);
  /** While nothing on the page has the focus, an arrow key brings it here. */
  readonly #onStrayKey = (event: KeyboardEvent) => {
    const isStray = event.target === document.body && !event.defaultPrevented;
    if (isStray && isArrow(event)) this.#onKey(event);
  };
  readonly #sizes = new ResizeObserver(() => this.#measure());

  /** @internal */
  get t(): Translate {
    const stated = this.closest("[lang]")?.getAttribute("lang");
    return translator(stated ? languageOf(stated) : languageOf(...navigator.languages));
  }

  override attributeChangedCallback(name: string, old: string | null, value: string | null): void {
    if (name === "lang") this.requestUpdate();
    else super.attributeChangedCallback(name, old, value);
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.#sizes.observe(this);
    document.addEventListener("keydown", this.#onStrayKey);
    if (this.hasUpdated) this.#connect();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#sizes.disconnect();
    document.removeEventListener("keydown", this.#onStrayKey);
    this.#visit?.close();
  }

  override focus(options?: FocusOptions): void {
    this.updateComplete.then(() => this.renderRoot.querySelector("section")?.focus(options));
  }

  override willUpdate(changed: PropertyValues): void {
    // A framework may pass a new function on every render, which is no reason to reconnect.
    const sameSource = [this.token, changed.get("token")].every((it) => typeof it === "function");
    const newToken = changed.has("token") && !sameSource;
    if (!this.hasUpdated) this.#measure();
    if (changed.has("server") || changed.has("tableId") || newToken) this.#connect();
    if (this.shadowRoot) this.#focus.beforeDrawing(this.shadowRoot);
  }

  override updated(): void {
    if (this.shadowRoot) this.#focus.afterDrawing(this.shadowRoot, this.#visit?.controls.hint);
  }

  override render() {
    const { t } = this;
    const visit = this.#visit;
    const { size, card, dock, hand, centre, seats } = this.#frame;
    const failure = this.#failure ?? visit?.failure;
    const scene = failure ? undefined : visit?.director.scene;
    const view = visit && scene && viewOf(this.#stage(), visit, scene);
    const lengths = { card, dock, hand, middle: centre.y, side: seats[3].x };
    const style = Object.entries(lengths).map(([name, length]) => `--${name}:${length}px`);
    return html`
      <section class="root ${size}" lang=${t.language} aria-label=${t("table")} tabindex="-1"
        .style=${style.join(";")} @keydown=${this.#onKey}
        @click=${(event: MouseEvent) => this.#presses.onClick(event)}>
        <div class="stage" ?inert=${!!(view && this.#panel)}>
          ${felt(view)}${view ? stage(view) : connecting(t, failure, () => this.#connect())}
        </div>
        ${view && this.#panel && panel(view, this.#panel)}
        ${notice(t, visit, this.#frame)}${announcements(visit)}${this.#presses.shield()}
      </section>`;
  }

  #stage(): Stage {
    return {
      frame: this.#frame,
      inviteUrl: this.inviteUrl,
      playerName: this.playerName ?? "",
      botLevel: Bot[this.botLevel?.toUpperCase() as keyof typeof Bot] || undefined,
      handSpots: this.#handSpots,
      open: (name) => this.#open(name),
      leave: () => this.#leave(),
      rename: (name) => this.#rename(name),
      playAgain: () => this.#playAgain(),
    };
  }

  #measure(): void {
    if (this.clientWidth && this.clientHeight) {
      this.#frame = frameOf(this.clientWidth, this.clientHeight);
    }
    this.requestUpdate();
  }

  #connect(): void {
    this.#visit?.close();
    this.#visit = this.#failure = undefined;
    this.#open(undefined);
    if (!this.isConnected || !this.tableId || !this.token) return;
    const renew = () => (typeof this.token === "function" ? this.token() : this.token);
    try {
      const server = this.server || new URL(".", import.meta.url);
      const token = typeof this.token === "function" ? renew : this.token;
      this.#visit = new Visit(this, server, token, this.tableId);
    } catch (error) {
      if (!(error instanceof CardTableError)) throw error;
      this.#failure = error;
      emitFor.failure(this, error);
    }
  }

  #open(name: PanelName | undefined): void {
    this.#panel = name;
    this.requestUpdate();
  }

  #onKey(event: KeyboardEvent): void {
    const root = this.shadowRoot;
    if (this.#presses.isRepeat(event)) event.preventDefault();
    else if (this.#panel && event.key === "Escape") this.#open(undefined);
    else if (!this.#panel && this.#visit && root) onKey(event, root, this.#visit.controls);
  }

  #leave(): void {
    const { tableId } = this;
    const visit = this.#visit;
    this.#open(undefined);
    visit?.calls.make("leave", async (player) => {
      if (visit.session.table?.you && !visit.session.table.result) await player.leaveTable(tableId);
      emit(this, "leave", { tableId });
    });
  }

  #rename(displayName: string): void {
    const { tableId } = this;
    this.#visit?.calls.make("rename", async (player) => {
      await player.rename(displayName);
      if (this.#panel === "rename") this.#open(undefined);
      emit(this, "rename", { tableId, displayName });
    });
  }

  async #playAgain(): Promise<void> {
    const visit = this.#visit;
    if (!visit?.rematch || !emit(this, "play-again", { tableId: this.tableId })) return;
    const tableId = await visit.rematch.accept();
    if (visit !== this.#visit) return;
    this.tableId = tableId;
    emit(this, "table-change", { tableId });
  }
}

define("cardtable-table", CardTable);
