import { type Player, type Table, TableStatus, Visibility } from "@cardtable/client";
import type { Guest } from "../guest.js";

const FIRST_SHOWN = { others: 12, finished: 5 };
const MORE_SHOWN = 24;
const HISTORY_KEPT_MS = 60_000;
const UNFINISHED = [TableStatus.WAITING, TableStatus.READY, TableStatus.PLAYING];

export interface List {
  tables: Table[];
  hasMore: boolean;
}

/** The lobby's three lists of tables, as they last were. */
export class Listing {
  playerId = "";
  /** Unfinished tables with a seat that the guest has, has left, or is expected to take. */
  mine: List = { tables: [], hasMore: false };
  /** Unfinished public tables, those with an open seat first. Undefined until they have come. */
  others: List | undefined;
  finished: List | undefined;
  readonly #shown = { ...FIRST_SHOWN };
  /** When the finished tables were read, and how many were asked for. */
  #history = { time: 0, most: 0 };
  #started = 0;
  #latest = 0;

  async showMore(guest: Guest, list: keyof typeof FIRST_SHOWN): Promise<void> {
    this.#shown[list] = (this[list]?.tables.length ?? 0) + MORE_SHOWN;
    await this.refresh(guest);
  }

  /** Makes the next refresh read the finished tables too. */
  doubtHistory(): void {
    this.#history.time = Number.NEGATIVE_INFINITY;
  }

  async refresh(guest: Guest): Promise<void> {
    const number = ++this.#started;
    const { player } = guest;
    const playerId = await guest.id();
    const isOther = (table: Table) =>
      table.visibility === Visibility.PUBLIC && !seatOf(table, playerId);
    const [mine, others] = await Promise.all([
      unfinished(player, { playerId, most: Number.POSITIVE_INFINITY }),
      unfinished(player, { most: this.#shown.others, wanted: isOther }),
    ]);
    // Finished tables may have to come from the archive, so they are not asked for every time.
    const oneHasGone = this.mine.tables.some(({ id }) => !mine.tables.some((it) => it.id === id));
    const history = { time: performance.now(), most: this.#shown.finished };
    const isOld = history.time - this.#history.time > HISTORY_KEPT_MS;
    const finished =
      oneHasGone || isOld || history.most !== this.#history.most
        ? await first(player, { playerId, most: history.most, wanted: wasPlayed })
        : undefined;
    if (number < this.#latest) return;
    this.#latest = number;
    Object.assign(this, { playerId, mine, others });
    if (finished) [this.finished, this.#history] = [finished, history];
  }
}

export const seatOf = ({ seats }: Table, playerId: string) =>
  seats.find((seat) => seat.playerId === playerId || seat.reservedFor === playerId);

const wasPlayed = ({ result, dealNumber }: Table) => !!result && dealNumber > 0;

interface Search {
  playerId?: string;
  status?: TableStatus;
  most: number;
  wanted?: (table: Table) => boolean;
}

async function first(player: Player, { most, wanted, ...filter }: Search): Promise<List> {
  const tables: Table[] = [];
  const pageSize = Math.min(most + 1, 200);
  for await (const table of player.listTables({ ...filter, pageSize })) {
    if (wanted && !wanted(table)) continue;
    if (tables.length === most) return { tables, hasMore: true };
    tables.push(table);
  }
  return { tables, hasMore: false };
}

async function unfinished(player: Player, search: Search): Promise<List> {
  const lists = await Promise.all(UNFINISHED.map((status) => first(player, { ...search, status })));
  // A table that moves on between the calls is in two of the lists.
  const byId = new Map(lists.flatMap(({ tables }) => tables.map((table) => [table.id, table])));
  return {
    tables: [...byId.values()].slice(0, search.most),
    hasMore: byId.size > search.most || lists.some(({ hasMore }) => hasMore),
  };
}
