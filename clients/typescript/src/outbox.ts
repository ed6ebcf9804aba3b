import { CardTableError, invalid, unreachable } from "./errors.js";
import type { Move } from "./gen/cardtable/v1/move_pb.js";
import type { Table } from "./gen/cardtable/v1/table_pb.js";
import type { Link } from "./link.js";
import { type ChangeOptions, callMove, pin } from "./moves.js";
import { ATTEMPT_MS, after, backoffMs, isTransient, newRequestId, within } from "./retry.js";
import type { Transport } from "./transport.js";

interface Pending {
  requestId: string;
  table: Table;
  move: Move;
  failures: number;
  /** Why the server last asked for the move to be sent again. */
  refusal?: CardTableError;
  cancelTimer(): void;
  resolve(outcome?: Promise<unknown>): void;
  reject(error: unknown): void;
}

/** A session's unanswered moves. Each is sent again, with the same id, on every new link. */
export class Outbox {
  readonly #transport: Transport;
  readonly #pending = new Map<string, Pending>();
  #link: Link | undefined;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  async add(table: Table, move: Move, options: ChangeOptions): Promise<void> {
    const requestId = options.requestId || newRequestId();
    if (this.#pending.has(requestId)) {
      throw invalid("requestId", "A move with this requestId is still waiting for its answer");
    }
    const { server, timeoutMs } = this.#transport;
    const late = () =>
      this.#pending.get(requestId)?.refusal ??
      unreachable(server, "it did not answer the move in time");
    const send = () =>
      new Promise<unknown>((resolve, reject) => {
        const pending = { requestId, table, move, failures: 0, cancelTimer() {}, resolve, reject };
        this.#pending.set(requestId, pending);
        this.#send(pending);
      });
    try {
      await within(timeoutMs, options.signal, late, send);
    } catch (error) {
      if (error instanceof CardTableError) error.requestId = requestId;
      throw error;
    } finally {
      this.#take(requestId);
    }
  }

  /** Sends every unanswered move on this link. With none, they wait. */
  use(link: Link | undefined): void {
    this.#link = link;
    for (const pending of this.#pending.values()) this.#send(pending);
  }

  accept(requestId: string): void {
    this.#take(requestId)?.resolve();
  }

  refuse(requestId: string, error: CardTableError): void {
    const pending = this.#pending.get(requestId);
    if (!pending) return;
    if (this.#transport.credential.mayCure(error)) {
      this.#link?.drop(error);
    } else if (isTransient(error)) {
      pending.refusal = error;
      pending.cancelTimer();
      pending.cancelTimer = after(backoffMs(pending.failures++), () => this.#send(pending));
    } else {
      this.#take(requestId)?.reject(error);
    }
  }

  /** An ended table's session answers nothing more, but a call can still say what became of a move. */
  settleByCall(): void {
    for (const { requestId, table, move } of this.#pending.values()) {
      this.#take(requestId)?.resolve(callMove(this.#transport, table, move, { requestId }));
    }
  }

  fail({ reason, message, metadata }: CardTableError): void {
    for (const requestId of this.#pending.keys()) {
      this.#take(requestId)?.reject(new CardTableError(reason, message, { metadata }));
    }
  }

  #send(pending: Pending): void {
    pending.cancelTimer();
    const link = this.#link;
    if (!link) return;
    const { requestId, table, move } = pending;
    link.send({ case: "move", value: { move, requestId, ...pin(table, move) } });
    pending.cancelTimer = after(ATTEMPT_MS, () =>
      link.drop(unreachable(this.#transport.server, "it did not answer a move")),
    );
  }

  #take(requestId: string): Pending | undefined {
    const pending = this.#pending.get(requestId);
    pending?.cancelTimer();
    this.#pending.delete(requestId);
    return pending;
  }
}
