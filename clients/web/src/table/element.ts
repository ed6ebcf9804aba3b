import { CardTableError, Player, type Token } from "@cardtable/client";
import { html, LitElement, type PropertyValues } from "lit";
import { define } from "../define.js";
import { languageOf, type Translate, translator } from "../text/translate.js";
import { playAgain } from "./again.js";
import { FocusKeeper, onShortcut } from "./input/keyboard.js";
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
    lang: { noAccessor: true },
  };

  server = "";
  tableId = "";
  token: Token = "";
  inviteUrl = "";

  #visit: Visit | undefined;
  #failure: CardTableError | undefined;
  #frame: Frame = frameOf(800, 600);
  #panel: PanelName | undefined;
  #isOpeningTable = false;
  readonly #handSpots = new Map<string, Spot>();
  readonly #focus = new FocusKeeper();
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
    if (this.hasUpdated) this.#connect();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#sizes.disconnect();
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
    if (this.shadowRoot) this.#focus.afterDrawing(this.shadowRoot);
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
        .style=${style.join(";")} @keydown=${this.#onKey}>
        <div class="stage" ?inert=${!!(view && this.#panel)}>
          ${felt(view)}${view ? stage(view) : connecting(t, failure, () => this.#connect())}
        </div>
        ${view && this.#panel && panel(view, this.#panel)}
        ${notice(t, visit)}${announcements(visit)}
      </section>`;
  }

  #stage(): Stage {
    return {
      frame: this.#frame,
      inviteUrl: this.inviteUrl,
      handSpots: this.#handSpots,
      open: (name) => this.#open(name),
      leave: () => this.#leave(),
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
      this.#visit = new Visit(this, new Player({ server, token }), this.tableId);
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
    if (this.#panel && event.key === "Escape") this.#open(undefined);
    else if (!this.#panel && this.#visit) onShortcut(event, this.#visit.controls);
  }

  #leave(): void {
    const { tableId } = this;
    const visit = this.#visit;
    this.#open(undefined);
    visit?.attempt(async (player) => {
      if (visit.session.table?.you && !visit.session.table.result) await player.leaveTable(tableId);
      emit(this, "leave", { tableId });
    });
  }

  async #playAgain(): Promise<void> {
    const visit = this.#visit;
    const old = visit?.session.table;
    if (!old || this.#isOpeningTable || !emit(this, "play-again", { tableId: old.id })) return;
    this.#isOpeningTable = true;
    await visit.attempt(async (player) => {
      const { id } = await playAgain(player, old);
      if (visit !== this.#visit) return;
      this.tableId = id;
      emit(this, "table-change", { tableId: id });
    });
    this.#isOpeningTable = false;
  }
}

define("cardtable-table", CardTable);
