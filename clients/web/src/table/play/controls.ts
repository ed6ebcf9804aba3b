import {
  Game,
  type Move,
  MoveKind,
  type Player,
  type Session,
  type Update,
} from "@cardtable/client";
import { moveName } from "../../text/words.js";
import type { Host } from "../host.js";
import { type Notice, reasonOf } from "../visit/notice.js";
import type { Director } from "./director.js";
import { anyPlay, findMove, interruptFor } from "./moves.js";
import { objection } from "./objections.js";
import type { Sender } from "./sender.js";

/** A selection that has rested this long is taken to be meant. */
const REST_MS = 600;

interface Parts {
  host: Host;
  player: Player;
  session: Session;
  director: Director;
  notice: Notice;
  sender: Sender;
}

/** What the player is doing with their cards. Whether a move is legal is the server's to say. */
export class Controls {
  selected: string[] = [];
  hint: Move | undefined;
  /** A hint has been asked for, and has yet to come. */
  comingHint: { playIt: boolean } | undefined;
  /** The card on which the keyboard rests. */
  cursor = "";
  readonly #parts: Parts;
  #restTimer: number | undefined;
  /** What the notice said was wrong with the selection. */
  #objection = "";

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** The legal moves, or none while the screen is still catching up with the table. */
  get moves(): Move[] {
    const { director } = this.#parts;
    return (director.isCurrent && director.scene?.table.you?.legalMoves) || [];
  }

  get pending(): Move | undefined {
    return this.#parts.sender.pending;
  }

  get #table() {
    return this.#parts.director.scene?.table;
  }

  /** Drops what an update has made out of date. */
  settle({ table, events, reset }: Update): void {
    const dealt = reset || events.some(({ kind }) => kind.case === "dealt");
    this.selected = dealt ? [] : this.selected.filter((card) => table.you?.hand.includes(card));
    if (table.turnNumber !== this.#table?.turnNumber) this.hint = undefined;
  }

  tap(card: string): void {
    this.cursor = card;
    if (this.#table?.game === Game.KING) this.play([card]);
    else if (!this.pending) this.#toggle(card);
    this.#parts.host.requestUpdate();
  }

  /** Cards that are no legal move are sent all the same, so that the server says why not. */
  play(cards = this.selected): void {
    const { notice, director } = this.#parts;
    const move =
      findMove(this.moves, MoveKind.PLAY, cards) ??
      findMove(this.moves, MoveKind.INTERRUPT, cards) ??
      anyPlay(this.moves, cards);
    if (this.#table?.paused) notice.say("error.TABLE_PAUSED");
    else if (!cards.length) notice.say("notice.selectFirst");
    else if (move) this.make(move);
    else if (this.#table?.sasakki && director.isCurrent) notice.say("error.NOT_YOUR_TURN");
  }

  pass(): void {
    this.make(findMove(this.moves, MoveKind.PASS));
  }

  interrupt(): void {
    this.make(interruptFor(this.moves, this.selected));
  }

  canMake(move: Move | undefined): move is Move {
    return this.#parts.sender.canSend(move);
  }

  async make(move: Move | undefined): Promise<void> {
    const { host, director, sender } = this.#parts;
    const table = this.#table;
    if (!table || !this.canMake(move)) return;
    clearTimeout(this.#restTimer);
    director.catchUp();
    if ((await sender.send(table, move)) && move.kind === MoveKind.PASS) this.selected = [];
    host.requestUpdate();
  }

  async askForHint(): Promise<void> {
    const { host, player, session, notice } = this.#parts;
    const table = this.#table;
    if (!table || table.managed || !this.moves.length || this.pending || this.comingHint) return;
    this.comingHint = { playIt: false };
    try {
      const move = await player.suggestMove(table);
      if (session.table?.turnNumber !== table.turnNumber || this.pending) return;
      this.hint = move;
      if (table.game !== Game.KING) this.selected = move?.cards ?? [];
      if (move) notice.say("notice.hint", { move: moveName(host.t, move) });
      else notice.say("notice.hintWait");
      if (this.comingHint.playIt) this.make(move);
    } catch (error) {
      notice.complain(error);
    } finally {
      this.comingHint = undefined;
    }
  }

  #toggle(card: string): void {
    const { notice } = this.#parts;
    const others = this.selected.filter((each) => each !== card);
    this.selected = others.length < this.selected.length ? others : [...others, card];
    if (notice.text === this.#objection) notice.tell("");
    clearTimeout(this.#restTimer);
    this.#restTimer = setTimeout(() => this.#askWhatIsWrong(), REST_MS);
  }

  /** Cards that are part of no legal move are sure to be refused, and the refusal says why. */
  async #askWhatIsWrong(): Promise<void> {
    const { host, session, notice } = this.#parts;
    const { selected, moves } = this;
    const table = this.#table;
    const isPart = ({ cards }: Move) => selected.every((card) => cards.includes(card));
    const play = anyPlay(moves, selected);
    if (!table || !play || this.pending || moves.some(isPart)) return;
    const error = await session.move(table, play).catch((thrown) => thrown);
    const isAboutCards = ["NOT_A_COMBINATION", "DOES_NOT_BEAT"].includes(reasonOf(error));
    if (!isAboutCards || `${this.selected}` !== `${selected}`) return;
    this.#objection = objection(host.t, table, error);
    notice.tell(this.#objection);
  }
}
