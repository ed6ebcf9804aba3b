import {
  Actor,
  type Bot,
  type CardTableError,
  type DealVoided,
  MoveKind,
  Player,
  type Session,
  type SessionState,
  type Table,
  type Token,
  timestampMs,
  type Update,
} from "@cardtable/client";
import { stored } from "../../stored.js";
import { nameInText } from "../../text/words.js";
import type { Host } from "../host.js";
import { emitFor } from "../outward.js";
import { Controls } from "../play/controls.js";
import { Director } from "../play/director.js";
import { isOutOfTurn } from "../play/moves.js";
import { isNotable, narrate, narrateChance } from "../play/narration.js";
import type { Scene } from "../play/scene.js";
import { Sender } from "../play/sender.js";
import { Bearer } from "./bearer.js";
import { Calls } from "./calls.js";
import { Notice } from "./notice.js";
import { offersTo } from "./offers.js";
import { refusalOfOrigin } from "./origin.js";
import { Rematch } from "./rematch.js";

const LINES_KEPT = 12;
/** A first connection that takes longer is looked into. */
const SLOW_START_MS = 1000;
const lastTable = stored("sessionStorage", "cardtable.table");

/** One stay at one table: its connection, what is shown of it, and what the player is told. */
export class Visit {
  readonly host: Host;
  readonly bearer: Bearer;
  readonly session: Session;
  readonly director: Director;
  readonly notice: Notice;
  readonly controls: Controls;
  readonly calls: Calls;
  /** Present once the table has ended, for a player who may play again. */
  rematch: Rematch | undefined;
  /** The level that the player has chosen for the bots that they add. */
  botLevel: Bot | undefined;
  /** How the latest deal became void, if that was seen. */
  voided: DealVoided | undefined;
  /** Why the connection has ended for good. */
  failure: CardTableError | undefined;
  /** For a screen reader: what has happened, and what the player can do now. */
  lines: { id: number; text: string }[] = [];
  chance = "";
  readonly #player: Player;
  readonly #sender: Sender;
  readonly #startTimer: number;
  #windowTimer: number | undefined;
  #state: SessionState = "connecting";
  #shown: Table | undefined;

  constructor(host: Host, server: string | URL, token: Token, tableId: string) {
    this.host = host;
    this.bearer = new Bearer(token);
    const player = new Player({ server, token: this.bearer.token });
    this.#player = player;
    this.notice = new Notice(host);
    this.director = new Director(
      (scene) => this.#show(scene),
      () => Number.parseFloat(getComputedStyle(host).getPropertyValue("--pace")) || 0,
    );
    this.session = player.follow(tableId, {
      onUpdate: (update) => this.#receive(update),
      onState: (state, error) => this.#enter(state, error),
    });
    const { session, director, notice } = this;
    const sender = new Sender({ host, session, notice });
    this.#sender = sender;
    this.controls = new Controls({ host, player, session, director, notice, sender });
    this.calls = new Calls({ host, player, session, notice });
    this.#startTimer = setTimeout(() => this.#checkOrigin(server), SLOW_START_MS);
  }

  close(): void {
    this.session.close();
    this.director.stop();
    this.notice.stop();
    this.rematch?.close();
    clearTimeout(this.#startTimer);
    clearTimeout(this.#windowTimer);
  }

  /** The client would take a refused origin for an outage, and go on trying for half a minute. */
  async #checkOrigin(server: string | URL): Promise<void> {
    if (this.#state !== "connecting") return;
    const refusal = await refusalOfOrigin(server);
    if (!refusal || this.#state !== "connecting") return;
    console.error(refusal.message);
    this.close();
    this.#enter("closed", refusal);
  }

  #enter(state: SessionState, error: CardTableError | undefined): void {
    if (state === "reconnecting") this.notice.tell("");
    if (state === "live" && this.#state === "reconnecting") {
      this.notice.say("notice.reconnected");
      this.#sender.reconnected();
    }
    if (state === "closed" && error) {
      this.failure = error;
      emitFor.failure(this.host, error);
    }
    this.#state = state;
    this.host.requestUpdate();
  }

  #receive(update: Update): void {
    const { table } = update;
    const overtaken = this.#sender.settle(update);
    if (!this.director.scene) this.#arrive(table);
    if (table.result && offersTo(this.bearer, table).playAgain) {
      this.rematch ??= new Rematch(this.host, this.#player, table);
    }
    this.controls.settle(update);
    this.calls.settle(update);
    this.director.add(update);
    this.#explain(update, overtaken);
    clearTimeout(this.#windowTimer);
    if (table.window?.endTime) {
      const left = timestampMs(table.window.endTime) - this.session.serverNow();
      if (left > 0) this.#windowTimer = setTimeout(() => this.host.requestUpdate(), left + 20);
    }
    this.host.requestUpdate();
  }

  #arrive(table: Table): void {
    if (lastTable.get() === table.id && table.dealNumber) this.notice.say("notice.resumed");
    lastTable.set(table.id);
    this.#sender.resume(table);
  }

  /** Says why something other than the player's own move happened. */
  #explain({ table, events }: Update, overtaken: boolean): void {
    const moves = events.flatMap(({ kind }) => (kind.case === "moved" ? [kind.value] : []));
    const mine = moves.filter(({ seat }) => seat === table.you?.seat);
    const [first] = moves;
    if (mine.some(({ actor }) => actor === Actor.CLOCK)) {
      this.notice.say("notice.timedOut");
    } else if (overtaken && first?.move && first !== mine[0] && isOutOfTurn(first.move)) {
      const key = first.move.kind === MoveKind.REVEAL ? "notice.revealed" : "notice.interrupted";
      this.notice.say(key, { name: nameInText(this.host.t, table, first.seat) });
    }
  }

  #show(scene: Scene): void {
    const { t } = this.host;
    for (const event of scene.events) {
      const text = narrate(t, scene.table, event);
      if (text) this.lines.push({ id: (this.lines.at(-1)?.id ?? 0) + 1, text });
      if (isNotable(event, scene.table) && !this.notice.text) this.notice.tell(text);
      if (event.kind.case === "dealVoided") this.voided = event.kind.value;
      if (event.kind.case === "dealt") this.voided = undefined;
    }
    this.lines = this.lines.slice(-LINES_KEPT);
    this.chance = scene.ahead ? "" : narrateChance(t, scene.table);
    // The end of a deal is told only once its last cards have left the felt.
    if (!scene.ahead && (scene.table.toAct !== undefined || !scene.plays.length)) {
      const before = this.#shown;
      this.#shown = scene.table;
      emitFor.change(this.host, before, scene.table);
    }
    this.host.requestUpdate();
  }
}
