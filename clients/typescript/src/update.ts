import { CardTableError } from "./errors.js";
import type { TableEvent } from "./gen/cardtable/v1/event_pb.js";
import type { Table } from "./gen/cardtable/v1/table_pb.js";

/** What a change returns and a session yields. */
export interface Update {
  /** The table as the caller may see it: enough to redraw the whole screen. */
  table: Table;
  /** The events that the change caused, or all those since the session's previous update. */
  events: TableEvent[];
  /** In a session: events were lost or undone, so drop what you know and redraw from `table`. */
  reset: boolean;
}

export function toUpdate(reply: Partial<Update>): Update {
  const { table, events = [], reset = false } = reply;
  if (!table) throw new CardTableError("BAD_RESPONSE", "The server's reply holds no table");
  return { table, events, reset };
}

/** Joins updates that wait to be read, so that a slow reader never acts on an old table. */
export function merge(earlier: Update | undefined, later: Update): Update {
  if (!earlier || later.reset) return later;
  return { table: later.table, events: [...earlier.events, ...later.events], reset: earlier.reset };
}
