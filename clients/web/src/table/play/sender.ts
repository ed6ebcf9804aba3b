import { Actor, type Move, type Session, type Table, type Update } from "@cardtable/client";
import type { Host } from "../host.js";
import { type Notice, reasonOf } from "../visit/notice.js";
import { keptMove } from "./kept-move.js";
import { isOutOfTurn } from "./moves.js";
import { objection } from "./objections.js";

/** As long as the client itself goes on trying. */
const KEPT_MS = 30_000;
const OUTAGE = /UNREACHABLE|_UNAVAILABLE|OVERLOADED|SHUTTING_DOWN/;

interface Parts {
  host: Host;
  session: Session;
  notice: Notice;
}

const newRequestId = () => crypto.getRandomValues(new BigUint64Array(1)).toString();

/** Takes a move to the server. Whatever stops it on the way, the player is told. */
export class Sender {
  /** The move that has been sent and not yet answered. */
  pending: Move | undefined;
  readonly #parts: Parts;
  /** The turn at which the latest move was sent, until the table has left it. */
  #sentAt: number | undefined;
  /** The same, for a move that an outage left with no answer. */
  #lostAt: number | undefined;
  #mayHaveArrived = false;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** An interrupt or a reveal may overtake the player's own held move; nothing else may. */
  canSend(move: Move | undefined): move is Move {
    const { pending } = this;
    return !!move && (!pending || (!isOutOfTurn(pending) && isOutOfTurn(move)));
  }

  /** True if the move was made. */
  async send(table: Table, move: Move, requestId = newRequestId()): Promise<boolean> {
    const { host, session, notice } = this.#parts;
    const { turnNumber } = table;
    const kept = keptMove(table);
    // A move out of turn is never held, and after a reload it could land on another play.
    if (!isOutOfTurn(move)) kept.set({ move, turnNumber, requestId, time: Date.now() });
    this.pending = move;
    this.#sentAt = turnNumber === session.table?.turnNumber ? turnNumber : undefined;
    this.#lostAt = undefined;
    this.#mayHaveArrived = session.state === "live";
    notice.warn(undefined);
    try {
      await session.move(table, move, { requestId });
      kept.drop(requestId);
      return true;
    } catch (error) {
      if (reasonOf(error) !== "CLOSED") kept.drop(requestId);
      if (this.pending === move) this.#explain(table, move, error);
      return false;
    } finally {
      if (this.pending === move) this.pending = undefined;
      host.requestUpdate();
    }
  }

  /** Sends again what a reload cut short. With the same request id, it is made only once. */
  async resume(table: Table): Promise<void> {
    const { notice } = this.#parts;
    const storage = keptMove(table);
    const kept = storage.get();
    if (!kept || table.result) return;
    const { move, turnNumber, requestId, time } = kept;
    const isSameTurn = turnNumber === table.turnNumber;
    if (Date.now() - time > KEPT_MS) {
      storage.drop(requestId);
      if (isSameTurn) notice.say("notice.notMade");
    } else if (await this.send({ ...table, turnNumber }, move, requestId)) {
      notice.say("notice.made");
    }
  }

  /** The update that comes with the connection takes this back if the move did arrive. */
  reconnected(): void {
    this.#mayHaveArrived = true;
    if (this.#lostAt !== undefined) this.#parts.notice.warn("notice.notMade");
  }

  /** True if a move was sent at the turn that this update ends. */
  settle(update: Update): boolean {
    const { turnNumber } = update.table;
    if (this.#lostAt !== undefined && this.#lostAt !== turnNumber) this.#settleLost(update);
    if (this.#sentAt === undefined || this.#sentAt === turnNumber) return false;
    this.#sentAt = undefined;
    return true;
  }

  #settleLost({ table, events, reset }: Update): void {
    const { notice } = this.#parts;
    const arrived = events.some(
      ({ kind }) =>
        kind.case === "moved" &&
        kind.value.seat === table.you?.seat &&
        kind.value.actor === Actor.PLAYER,
    );
    this.#lostAt = undefined;
    notice.warn(undefined);
    if (arrived) notice.say("notice.made");
    else notice.say(reset ? "notice.reconnected" : "notice.notMade");
  }

  #explain(table: Table, move: Move, error: unknown): void {
    const { host, notice } = this.#parts;
    const reason = reasonOf(error);
    const isStale = reason === "STALE_TURN";
    if (!isStale && !isOutOfTurn(move)) this.#sentAt = undefined;
    if (OUTAGE.test(reason)) {
      this.#lostAt = table.turnNumber;
      notice.warn(this.#mayHaveArrived ? "notice.unanswered" : "notice.unsent");
    } else if (!(isStale && notice.text)) {
      // The update that made a move stale may have explained it better already.
      notice.tell(objection(host.t, table, error));
    }
  }
}
