import {
  Actor,
  type CardTableError,
  MoveKind,
  type Player,
  type Session,
  type SessionState,
  type Table,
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
import { Notice } from "./notice.js";

const LINES_KEPT = 12;
const lastTable = stored("sessionStorage", "cardtable.table");

/** One stay at one table: its connection, what is shown of it, and what the player is told. */
export class Visit {
  readonly host: Host;
  readonly player: Player;
  readonly session: Session;
  readonly director: Director;
  readonly notice: Notice;
  readonly controls: Controls;
  /** Why the connection has ended for good. */
  failure: CardTableError | undefined;
  /** For a screen reader: what has happened, and what the player can do now. */
  lines: { id: number; text: string }[] = [];
  chance = "";
  #windowTimer: number | undefined;
  #state: SessionState = "connecting";
  #shown: Table | undefined;

  constructor(host: Host, player: Player, tableId: string) {
    this.host = host;
    this.player = player;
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
    this.controls = new Controls({ host, player, session, director, notice });
  }

  close(): void {
    this.session.close();
    this.director.stop();
    this.notice.stop();
    clearTimeout(this.#windowTimer);
  }

  /** Makes a call, and tells the player if it fails. */
  async attempt(call: (player: Player) => Promise<unknown>): Promise<void> {
    await call(this.player).catch((error) => this.notice.complain(error));
  }

  #enter(state: SessionState, error: CardTableError | undefined): void {
    if (state === "live" && this.#state === "reconnecting") this.notice.say("notice.reconnected");
    if (state === "closed" && error) {
      this.failure = error;
      emitFor.failure(this.host, error);
    }
    this.#state = state;
    this.host.requestUpdate();
  }

  #receive(update: Update): void {
    const { table } = update;
    if (!this.director.scene) {
      if (lastTable.get() === table.id && table.dealNumber) this.notice.say("notice.resumed");
      lastTable.set(table.id);
    }
    const overtaken = this.controls.settle(update);
    this.director.add(update);
    this.#explain(update, overtaken);
    clearTimeout(this.#windowTimer);
    if (table.window?.endTime) {
      const left = timestampMs(table.window.endTime) - this.session.serverNow();
      if (left > 0) this.#windowTimer = setTimeout(() => this.host.requestUpdate(), left + 20);
    }
    this.host.requestUpdate();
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
      if (isNotable(event) && !this.notice.text) this.notice.tell(text);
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
