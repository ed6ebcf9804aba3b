import { invalid } from "./errors.js";
import { type Move, MoveKind } from "./gen/cardtable/v1/move_pb.js";
import { CardTableService } from "./gen/cardtable/v1/service_pb.js";
import type { Table } from "./gen/cardtable/v1/table_pb.js";
import type { CallOptions, Transport } from "./transport.js";
import { toUpdate, type Update } from "./update.js";

export interface ChangeOptions extends CallOptions {
  /** Made for you. Give your own to repeat a call safely, even from another process. */
  requestId?: string;
}

/** Ties a move to the moment at which it was chosen. Moves out of turn outlive others' passes. */
export function pin(table: Table, move: Move): { turnNumber: number } | { dealNumber: number } {
  if (!table?.id || !move) {
    throw invalid("move", "Give the table, and then one of its you.legalMoves");
  }
  const outOfTurn = move.kind === MoveKind.INTERRUPT || move.kind === MoveKind.REVEAL;
  return outOfTurn ? { dealNumber: table.dealNumber } : { turnNumber: table.turnNumber };
}

/** Makes a move with the call of the same name. */
export async function callMove(
  transport: Transport,
  table: Table,
  move: Move,
  { requestId, signal }: ChangeOptions,
): Promise<Update> {
  const { declareContract, play, pass, interrupt, reveal, claimRedeal } = CardTableService.method;
  const request = { ...pin(table, move), tableId: table.id, requestId };
  const { cards, contract, trumpSuit } = move;
  switch (move.kind) {
    case MoveKind.DECLARE_CONTRACT:
      return toUpdate(
        await transport.call(declareContract, { ...request, contract, trumpSuit }, signal),
      );
    case MoveKind.PLAY:
      return toUpdate(await transport.call(play, { ...request, cards }, signal));
    case MoveKind.PASS:
      return toUpdate(await transport.call(pass, request, signal));
    case MoveKind.INTERRUPT:
      return toUpdate(await transport.call(interrupt, { ...request, cards }, signal));
    case MoveKind.REVEAL:
      return toUpdate(await transport.call(reveal, request, signal));
    case MoveKind.CLAIM_REDEAL:
      return toUpdate(await transport.call(claimRedeal, request, signal));
    default:
      throw invalid("move", "This client has no call for that kind of move: make it in a session");
  }
}
