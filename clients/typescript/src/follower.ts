import { clone } from "@bufbuild/protobuf";
import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import { rebuilt } from "./changes.js";
import { expiryMs } from "./credential.js";
import { CardTableError, unreachable } from "./errors.js";
import { type Table, TableSchema } from "./gen/cardtable/v1/table_pb.js";
import { type Incoming, Link } from "./link.js";
import type { Outbox } from "./outbox.js";
import { after, backoffMs, fromProblem, isTransient, sleep, unlessAborted } from "./retry.js";
import type { Transport } from "./transport.js";
import { toUpdate, type Update } from "./update.js";

/** A link that lasted this long was no failure, so the back-off starts afresh. */
const STEADY_MS = 5000;

export interface Following {
  transport: Transport;
  outbox: Outbox;
  tableId: string;
  cursor: string;
  silenceMs: number;
  /** Aborts when the session is over. */
  signal: AbortSignal;
  onLive(): void;
  onLost(error: CardTableError): void;
  onUpdate(update: Update): void;
  onTableEnded(): void;
}

/** Keeps one link to a table open: reconnects, resumes from the cursor and renews the token. */
export class Follower {
  readonly #of: Following;
  readonly #clockOffsets: number[] = [];
  #cursor: string;
  #held: Table | undefined;
  #token = "";
  #link: Link | undefined;
  #liveSince: number | undefined;
  #wasLive = false;
  #cancelRenewal = () => {};

  constructor(following: Following) {
    this.#of = following;
    this.#cursor = following.cursor;
  }

  serverNow(): number {
    // A message's delay only ever makes the server's clock look earlier.
    return Date.now() + (this.#clockOffsets.length ? Math.max(...this.#clockOffsets) : 0);
  }

  /** Runs until the signal aborts, or throws what no retry can cure. */
  async run(): Promise<void> {
    const { transport, signal } = this.#of;
    const firstDeadline = performance.now() + transport.timeoutMs;
    let renewed = false;
    for (let failures = 0; ; failures++) {
      const error = await this.#connect(firstDeadline).catch((thrown) => thrown);
      if (signal.aborted) return;
      if (!(error instanceof CardTableError)) throw error;
      if (this.#liveSince !== undefined) {
        renewed = false;
        // Keep pauses short on a network that works between its drops.
        failures = performance.now() - this.#liveSince > STEADY_MS ? 0 : Math.min(failures, 3);
      }
      const pause = backoffMs(failures);
      if (!renewed && transport.credential.mayCure(error)) {
        transport.credential.discard(this.#token);
        renewed = true;
      } else if (!isTransient(error)) {
        throw error;
      } else if (!this.#wasLive && performance.now() + pause >= firstDeadline) {
        // A server that never answered is more likely a wrong address than an outage.
        throw error;
      }
      this.#of.onLost(error);
      await sleep(pause, signal);
    }
  }

  /** Resolves to why the link was lost. */
  async #connect(firstDeadline: number): Promise<unknown> {
    const { transport, tableId, outbox, signal, silenceMs } = this.#of;
    const { server, credential } = transport;
    this.#liveSince = undefined;
    this.#token = await unlessAborted(credential.get(), signal);
    const { playerId } = credential;
    const value = {
      tableId,
      cursor: this.#cursor,
      credential: this.#token,
      playerId,
      compact: true,
    };
    const link = new Link(server, silenceMs, { case: "start", value }, (message) => {
      if (!signal.aborted) this.#receive(message);
    });
    this.#link = link;
    const cancelDeadline = after(firstDeadline - performance.now(), () => {
      if (!this.#wasLive) link.drop(unreachable(server, "it did not answer in time"));
    });
    try {
      return await unlessAborted(link.lost, signal);
    } finally {
      cancelDeadline();
      link.drop(undefined);
      this.#link = undefined;
      outbox.use(undefined);
      this.#cancelRenewal();
    }
  }

  #receive(message: Incoming): void {
    const { outbox } = this.#of;
    if (message.case === "update") {
      this.#held = rebuilt(this.#held, message.value);
      // The program gets a copy of its own, which it is free to change.
      const table = this.#held && clone(TableSchema, this.#held);
      this.#update(toUpdate({ ...message.value, table }), message.value.requestIds);
    } else if (message.case === "refusal" && message.value.problem) {
      outbox.refuse(message.value.requestId, fromProblem(message.value.problem));
    } else if (message.case === "heartbeat") {
      this.#setClock(message.value.serverTime);
    }
  }

  #update(update: Update, accepted: string[]): void {
    const { table, events, reset } = update;
    const isNews = !this.#wasLive || reset || events.length > 0 || table.cursor !== this.#cursor;
    this.#cursor = table.cursor;
    this.#setClock(table.serverTime);
    for (const requestId of accepted) this.#of.outbox.accept(requestId);
    if (this.#liveSince === undefined) {
      this.#liveSince = performance.now();
      this.#wasLive = true;
      this.#of.outbox.use(this.#link);
      this.#planRenewal();
      this.#of.onLive();
    }
    if (isNews) this.#of.onUpdate(update);
    if (table.result) this.#of.onTableEnded();
  }

  #setClock(serverTime: Timestamp | undefined): void {
    if (!serverTime) return;
    this.#clockOffsets.push(timestampMs(serverTime) - Date.now());
    this.#clockOffsets.splice(0, this.#clockOffsets.length - 4);
  }

  /** A minute before the token expires, or halfway there. */
  #planRenewal(): void {
    const { credential } = this.#of.transport;
    const expiry = expiryMs(this.#token);
    if (!credential.renewable || expiry === undefined) return;
    const left = expiry - this.serverNow();
    if (left <= 0) return;
    const link = this.#link;
    this.#cancelRenewal = after(Math.max(left - 60_000, left / 2, 250), async () => {
      credential.discard(this.#token);
      // On a failure the old token still works, and there is time to try again.
      const token = await credential.get().catch(() => this.#token);
      if (link !== this.#link) return;
      if (token !== this.#token) link?.send({ case: "renewal", value: { token } });
      this.#token = token;
      this.#planRenewal();
    });
  }
}
