import type { Player, Session, Update } from "@cardtable/client";
import type { Host } from "../host.js";
import { type Notice, reasonOf } from "./notice.js";

export type CallName =
  "addBot" | "autopilot" | "deal" | "leave" | "pause" | "playAgain" | "rename" | "sit";

/** It gives the update if it changes the table that is on the screen. */
export type Call = (player: Player) => Promise<Update> | Promise<void>;

interface Parts {
  host: Host;
  player: Player;
  session: Session;
  notice: Notice;
}

/** What the player asks of the server, apart from moves. A button waits for its last press. */
export class Calls {
  readonly #parts: Parts;
  /** The version that the table must reach before each call can be made again. */
  readonly #awaited = new Map<CallName, number>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  isBusy(name: CallName): boolean {
    return (this.#parts.session.table?.version ?? 0) < (this.#awaited.get(name) ?? 0);
  }

  /** The player is told if it fails. */
  async make(name: CallName, call: Call): Promise<void> {
    const { host, player, notice } = this.#parts;
    if (this.isBusy(name)) return;
    this.#awaited.set(name, Number.POSITIVE_INFINITY);
    host.requestUpdate();
    try {
      this.#awaited.set(name, (await call(player))?.table.version ?? 0);
    } catch (error) {
      this.#awaited.delete(name);
      // Someone else pressed Deal first, which comes to the same.
      if (reasonOf(error) !== "STALE_TURN") notice.complain(error);
    }
    host.requestUpdate();
  }

  /** After a reset, a version that a reply named may never come. */
  settle({ reset }: Update): void {
    if (reset) this.#awaited.clear();
  }
}
