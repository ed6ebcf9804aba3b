import {
  CardTableError,
  Game,
  type Move,
  MoveKind,
  type Player,
  type Session,
  type Update,
} from "@cardtable/client";
import { moveName } from "../../text/words.js";
import type { Host } from "../host.js";
import type { Notice } from "../visit/notice.js";
import type { Director } from "./director.js";
import { findMove, interruptFor } from "./moves.js";

interface Parts {
  host: Host;
  player: Player;
  session: Session;
  director: Director;
  notice: Notice;
}

/** What the player is doing with their cards. Whether a move is legal is the server's to say. */
export class Controls {
  selected: string[] = [];
  /** The move that has been sent and not yet answered. */
  pending: Move | undefined;
  hint: Move | undefined;
  /** The card on which the keyboard rests. */
  cursor = "";
  readonly #parts: Parts;
  /** The turn at which the latest move was sent, until the table has left it. */
  #sentAt: number | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** The legal moves, or none while the screen is still catching up with the table. */
  get moves(): Move[] {
    const { director } = this.#parts;
    return (director.isCurrent && director.scene?.table.you?.legalMoves) || [];
  }

  get #table() {
    return this.#parts.director.scene?.table;
  }

  /** Drops what an update has made out of date. True if a move was sent at the turn that it ends. */
  settle({ table, events, reset }: Update): boolean {
    const dealt = reset || events.some(({ kind }) => kind.case === "dealt");
    this.selected = dealt ? [] : this.selected.filter((card) => table.you?.hand.includes(card));
    if (table.turnNumber !== this.#table?.turnNumber) this.hint = undefined;
    if (this.#sentAt === undefined || this.#sentAt === table.turnNumber) return false;
    this.#sentAt = undefined;
    return true;
  }

  tap(card: string): void {
    this.cursor = card;
    if (this.#table?.game === Game.KING) {
      this.play([card]);
    } else if (!this.pending) {
      const others = this.selected.filter((each) => each !== card);
      this.selected = others.length < this.selected.length ? others : [...others, card];
    }
    this.#parts.host.requestUpdate();
  }

  /** Cards that are no legal move are sent all the same, so that the server says why not. */
  play(cards = this.selected): void {
    const anyPlay = findMove(this.moves, MoveKind.PLAY) ?? findMove(this.moves, MoveKind.PASS);
    const move =
      findMove(this.moves, MoveKind.PLAY, cards) ??
      findMove(this.moves, MoveKind.INTERRUPT, cards) ??
      (anyPlay && { ...anyPlay, kind: MoveKind.PLAY, cards });
    if (cards.length) this.make(move);
  }

  pass(): void {
    this.make(findMove(this.moves, MoveKind.PASS));
  }

  interrupt(): void {
    this.make(interruptFor(this.moves, this.selected));
  }

  /** An interrupt or a reveal may overtake the player's own held move; nothing else may. */
  canMake(move: Move | undefined): move is Move {
    const held = this.pending?.kind === MoveKind.PLAY || this.pending?.kind === MoveKind.PASS;
    const overtakes = move?.kind === MoveKind.INTERRUPT || move?.kind === MoveKind.REVEAL;
    return move !== undefined && (!this.pending || (held && overtakes));
  }

  async make(move: Move | undefined): Promise<void> {
    const { host, session, director, notice } = this.#parts;
    const table = this.#table;
    if (!table || !this.canMake(move)) return;
    this.pending = move;
    this.#sentAt = table.turnNumber;
    director.catchUp();
    notice.tell("");
    try {
      await session.move(table, move);
      if (move.kind === MoveKind.PASS) this.selected = [];
    } catch (error) {
      const stale = error instanceof CardTableError && error.reason === "STALE_TURN";
      if (!stale && move.kind !== MoveKind.INTERRUPT) this.#sentAt = undefined;
      // The update that made the move stale may have explained it better already.
      if (this.pending === move && !(stale && notice.text)) notice.complain(error);
    }
    if (this.pending === move) this.pending = undefined;
    host.requestUpdate();
  }

  async askForHint(): Promise<void> {
    const { host, player, session, notice } = this.#parts;
    const table = this.#table;
    if (!table || table.managed || !this.moves.length || this.pending) return;
    try {
      const move = await player.suggestMove(table);
      if (session.table?.turnNumber !== table.turnNumber || this.pending) return;
      this.hint = move;
      if (table.game !== Game.KING) this.selected = move?.cards ?? [];
      if (move) notice.say("notice.hint", { move: moveName(host.t, move) });
      else notice.say("notice.hintWait");
    } catch (error) {
      notice.complain(error);
    }
  }
}
