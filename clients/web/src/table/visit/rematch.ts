import type { Player, Table } from "@cardtable/client";
import type { Host } from "../host.js";
import { reasonOf } from "./notice.js";
import { hasRoomFor, isOpen, peopleAt } from "./offers.js";
import { openTableLike } from "./table-like.js";

/** People decide within a minute or two, so the looks begin close together and then thin out. */
const FIRST_PAUSE_MS = 1500;
const LONGEST_PAUSE_MS = 60_000;
const SLOWING = 1.03;

/** The table that follows an ended one, and who has sat down there. */
export class Rematch {
  /** The seats whose players have accepted. */
  accepted: number[] = [];
  /** It has no seat for this player any more. */
  isMissed = false;
  readonly #host: Host;
  readonly #player: Player;
  readonly #ended: Table;
  readonly #stop = new AbortController();
  #nextId: string | undefined;
  #timer: number | undefined;

  constructor(host: Host, player: Player, ended: Table) {
    this.#host = host;
    this.#player = player;
    this.#ended = ended;
    this.#nextId = ended.rematchTableId;
    if (peopleAt(ended).length > 1) this.#watch(FIRST_PAUSE_MS);
  }

  close(): void {
    this.#stop.abort();
    clearTimeout(this.#timer);
  }

  /** Takes the player's seat, and returns the id of the new table. */
  async accept(): Promise<string> {
    const table = await this.#player.rematch(this.#ended).then(
      (update) => update.table,
      (error) => {
        if (!["MIGRATION_NEEDED", "ROUTE_NOT_FOUND"].includes(reasonOf(error))) throw error;
        return openTableLike(this.#player, this.#ended);
      },
    );
    // Whoever sits down last deals. If that fails, the new table has a button for it.
    if (!table.seats.some(isOpen) && !table.dealNumber && !table.timing?.autoDeal) {
      await this.#player.deal(table).catch(() => {});
    }
    return table.id;
  }

  /** An ended table sends no more events, so the only way to hear of the others is to ask. */
  async #watch(pause: number): Promise<void> {
    try {
      if (!document.hidden) await this.#look();
    } catch (error) {
      // A private table is out of sight once the player's seat there has gone to a bot.
      if (reasonOf(error) === "TABLE_NOT_FOUND") this.isMissed = true;
    }
    this.#host.requestUpdate();
    if (this.#stop.signal.aborted || this.isMissed) return;
    const next = Math.min(pause * SLOWING, LONGEST_PAUSE_MS);
    this.#timer = setTimeout(() => this.#watch(next), pause);
  }

  async #look(): Promise<void> {
    const { seats, you } = this.#ended;
    const options = { signal: this.#stop.signal };
    this.#nextId ??= (await this.#player.getTable(this.#ended, options)).rematchTableId;
    if (!this.#nextId) return;
    const next = await this.#player.getTable(this.#nextId, options);
    const seated = peopleAt(next).map(({ playerId }) => playerId);
    const me = seats[you?.seat ?? 0]?.playerId ?? "";
    this.accepted = seats.flatMap(({ playerId }, seat) =>
      seated.includes(playerId) ? [seat] : [],
    );
    this.isMissed = !next.seats.some(({ playerId }) => playerId === me) && !hasRoomFor(next, me);
  }
}
