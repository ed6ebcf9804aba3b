import { CardTableError, invalid } from "./errors.js";
import { Follower } from "./follower.js";
import type { Move } from "./gen/cardtable/v1/move_pb.js";
import type { Table } from "./gen/cardtable/v1/table_pb.js";
import { type ChangeOptions, callMove, pin } from "./moves.js";
import { Outbox } from "./outbox.js";
import type { Transport } from "./transport.js";
import { merge, type Update } from "./update.js";

export type SessionState = "connecting" | "live" | "reconnecting" | "closed";

export interface FollowOptions {
  /** Resumes after the table that had this `cursor`. */
  cursor?: string;
  /** Takes each update as it comes. Without it, iterate over the session. */
  onUpdate?: (update: Update) => void;
  /** Told of each change of `state`, with the error that caused it, if one did. */
  onState?: (state: SessionState, error?: CardTableError) => void;
  /** Reconnects after this long with no message. Default 25,000; one is due every 15,000. */
  silenceMs?: number;
  /** Closes the session. */
  signal?: AbortSignal;
}

/** A table that is being followed. It ends after the table does, on `close`, or with an error. */
export interface Session extends AsyncIterable<Update> {
  readonly state: SessionState;
  /** The latest table. Undefined until the first update. */
  readonly table: Table | undefined;
  /** Resolves when the session has ended, or rejects with the error that ended it. */
  readonly done: Promise<void>;
  /** `Date.now()` by the server's clock, for countdowns. */
  serverNow(): number;
  /**
   * Makes one of `table.you.legalMoves`. It resolves once the move is made, which may be after a
   * window or a reconnection, and throws STALE_TURN if the game has moved on from that table.
   */
  move(table: Table, move: Move, options?: ChangeOptions): Promise<void>;
  /** Ends the session. Moves that are still unanswered throw CLOSED. */
  close(): void;
}

export class LiveSession implements Session {
  state: SessionState = "connecting";
  table: Table | undefined;
  readonly done: Promise<void>;
  readonly #transport: Transport;
  readonly #tableId: string;
  readonly #options: FollowOptions;
  readonly #outbox: Outbox;
  readonly #follower: Follower;
  readonly #stop = new AbortController();
  readonly #close = () => this.close();
  #unread: Update | undefined;
  #wakeReader: (() => void) | undefined;
  #hasReader = false;

  constructor(transport: Transport, tableId: string, options: FollowOptions) {
    const { cursor = "", silenceMs = 25_000, signal } = options;
    if (!(silenceMs > 0)) throw invalid("silenceMs", "silenceMs must be a number above zero");
    this.#transport = transport;
    this.#tableId = tableId;
    this.#options = options;
    this.#outbox = new Outbox(transport);
    this.#follower = new Follower({
      transport,
      outbox: this.#outbox,
      tableId,
      cursor,
      silenceMs,
      signal: this.#stop.signal,
      onLive: () => this.#enter("live"),
      onLost: (error) => this.#enter(this.table ? "reconnecting" : "connecting", error),
      onUpdate: (update) => this.#deliver(update),
      onTableEnded: () => {
        this.#outbox.settleByCall();
        this.#end();
      },
    });
    signal?.addEventListener("abort", this.#close);
    if (signal?.aborted) queueMicrotask(this.#close);
    this.done = this.#follower.run().catch((error) => {
      if (this.state === "closed") return;
      this.#end(error instanceof CardTableError ? error : undefined);
      throw error;
    });
    // With only `onUpdate` and nobody awaiting `done`, a failure stays an unhandled rejection.
    if (options.onState || !options.onUpdate) this.done.catch(() => {});
  }

  serverNow(): number {
    return this.#follower.serverNow();
  }

  async move(table: Table, move: Move, options: ChangeOptions = {}): Promise<void> {
    pin(table, move);
    if (table.id !== this.#tableId) throw invalid("table", "This session follows another table");
    if (this.table?.result) await callMove(this.#transport, table, move, options);
    else if (this.state === "closed") throw closed();
    else await this.#outbox.add(table, move, options);
  }

  close(): void {
    this.#unread = undefined;
    this.#end();
  }

  [Symbol.asyncIterator](): AsyncGenerator<Update, void> {
    if (this.#options.onUpdate || this.#hasReader) return refuseReader();
    this.#hasReader = true;
    const updates = this.#read();
    // A generator heeds these only at a `yield`, which at a quiet table may never come.
    for (const method of ["return", "throw"] as const) {
      const finish = updates[method].bind(updates);
      updates[method] = (value?: undefined) => {
        this.close();
        return finish(value);
      };
    }
    return updates;
  }

  async *#read(): AsyncGenerator<Update, void> {
    try {
      while (this.#unread || this.state !== "closed") {
        const update = this.#unread;
        this.#unread = undefined;
        if (update) yield update;
        else await new Promise<void>((resolve) => this.#onChange(resolve));
      }
      await this.done;
    } finally {
      this.close();
    }
  }

  #onChange(wake: () => void): void {
    this.#wakeReader = wake;
  }

  #deliver(update: Update): void {
    if (this.state === "closed") return;
    this.table = update.table;
    const { onUpdate } = this.#options;
    if (onUpdate) tell(() => onUpdate(update));
    else this.#unread = merge(this.#unread, update);
    this.#wakeReader?.();
  }

  #enter(state: SessionState, error?: CardTableError): void {
    if (this.state === state || this.state === "closed") return;
    this.state = state;
    tell(() => this.#options.onState?.(state, error));
  }

  #end(error?: CardTableError): void {
    this.#options.signal?.removeEventListener("abort", this.#close);
    this.#stop.abort();
    this.#outbox.fail(error ?? closed());
    this.#enter("closed", error);
    this.#wakeReader?.();
  }
}

async function* refuseReader(): AsyncGenerator<never, void> {
  yield Promise.reject(
    invalid("onUpdate", "A session has one reader: either onUpdate or one loop"),
  );
}

function closed(): CardTableError {
  return new CardTableError("CLOSED", "The session is closed");
}

/** As with an event listener, what a callback throws is reported, and the session goes on. */
function tell(callback: () => void): void {
  try {
    callback();
  } catch (error) {
    queueMicrotask(() => {
      throw error;
    });
  }
}
