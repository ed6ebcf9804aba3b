import type { Move, Table } from "@cardtable/client";
import { stored } from "../../stored.js";

export interface KeptMove {
  move: Move;
  turnNumber: number;
  requestId: string;
  time: number;
}

/** A seat's unanswered move, in the tab's storage, so that a reload does not lose it. */
export function keptMove({ id, you }: Table) {
  const storage = stored("sessionStorage", `cardtable.move.${id}.${you?.seat}`);
  const get = (): KeptMove | undefined => (storage.get() ? JSON.parse(storage.get()) : undefined);
  return {
    get,
    set: (kept: KeptMove) => storage.set(JSON.stringify(kept)),
    drop(requestId: string): void {
      if (get()?.requestId === requestId) storage.set("");
    },
  };
}
