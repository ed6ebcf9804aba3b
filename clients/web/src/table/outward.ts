import { type CardTableError, EndReason, type Table } from "@cardtable/client";

/** The events that the element sends to its page, with their `detail`. */
interface Details {
  turn: { tableId: string };
  "deal-end": { tableId: string; dealNumber: number; scores: number[] };
  "match-end": { tableId: string; completed: boolean; scores: number[]; winners: number[] };
  leave: { tableId: string };
  "play-again": { tableId: string };
  "table-change": { tableId: string };
  rename: { tableId: string; displayName: string };
  error: { reason: string; message: string };
}

/** False if the page cancelled the event. */
export function emit<Name extends keyof Details>(
  host: HTMLElement,
  name: Name,
  detail: Details[Name],
): boolean {
  const options = { detail, bubbles: true, composed: true, cancelable: name === "play-again" };
  return host.dispatchEvent(new CustomEvent(`cardtable-${name}`, options));
}

export const emitFor = {
  failure(host: HTMLElement, { reason, message }: CardTableError): void {
    emit(host, "error", { reason, message });
  },

  change(host: HTMLElement, before: Table | undefined, table: Table): void {
    const { id: tableId, you, toAct, turnNumber, dealResults, result } = table;
    for (const { dealNumber, scores } of before
      ? dealResults.slice(before.dealResults.length)
      : []) {
      emit(host, "deal-end", { tableId, dealNumber, scores: [...scores] });
    }
    if (result && !before?.result) {
      const completed = result.endReason === EndReason.COMPLETED;
      const { scores, winners } = structuredClone(result);
      emit(host, "match-end", { tableId, completed, scores, winners });
    }
    if (you && toAct === you.seat && turnNumber !== before?.turnNumber) {
      emit(host, "turn", { tableId });
    }
  },
};
