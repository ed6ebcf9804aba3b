import { Client, type Fields, idOf, rpc } from "./client.js";
import { Credential, type Token } from "./credential.js";
import type { Move } from "./gen/cardtable/v1/move_pb.js";
import type {
  JoinByCodeRequestSchema,
  JoinTableRequestSchema,
  QuickJoinRequestSchema,
} from "./gen/cardtable/v1/service_pb.js";
import type { Table } from "./gen/cardtable/v1/table_pb.js";
import { type ChangeOptions, callMove } from "./moves.js";
import { type CallOptions, type ClientOptions, Transport } from "./transport.js";
import { toUpdate, type Update } from "./update.js";

export interface PlayerOptions extends ClientOptions {
  token: Token;
}

/** One player's calls, made with their token. Safe in a browser. */
export class Player extends Client {
  constructor(options: PlayerOptions) {
    // `Portal.actAs` passes a transport, which the public signature leaves out.
    super(
      options instanceof Transport
        ? options
        : new Transport(options, new Credential(options.token)),
    );
  }

  /** Takes an open seat: the lowest, unless `seat` names one. Or with `rejoin`, one that you left. */
  async joinTable(
    table: Table | string,
    { signal, ...fields }: Fields<typeof JoinTableRequestSchema, "tableId" | "bot"> = {},
  ): Promise<Update> {
    const request = { ...fields, tableId: idOf(table) };
    return toUpdate(await this.transport.call(rpc.joinTable, request, signal));
  }

  /** Takes an open seat at the table that has this join code. */
  async joinByCode(
    code: string,
    { signal, ...fields }: Fields<typeof JoinByCodeRequestSchema, "code"> = {},
  ): Promise<Update> {
    return toUpdate(await this.transport.call(rpc.joinByCode, { ...fields, code }, signal));
  }

  /** Sits down with others who asked for the same. */
  async quickJoin({ signal, ...fields }: Fields<typeof QuickJoinRequestSchema>): Promise<Update> {
    return toUpdate(await this.transport.call(rpc.quickJoin, fields, signal));
  }

  /** Frees the seat, or after the first deal, leaves it to a bot until you rejoin. */
  async leaveTable(table: Table | string, options: ChangeOptions = {}): Promise<Update> {
    const request = { tableId: idOf(table), requestId: options.requestId };
    return toUpdate(await this.transport.call(rpc.leaveTable, request, options.signal));
  }

  /** Changes your name at every unfinished table, and returns how many there are. */
  async rename(displayName: string, { requestId, signal }: ChangeOptions = {}): Promise<number> {
    const request = { displayName, requestId };
    return (await this.transport.call(rpc.renamePlayer, request, signal)).tableCount;
  }

  /** Makes one of `table.you.legalMoves`, or throws STALE_TURN if the game has moved on. */
  move(table: Table, move: Move, options: ChangeOptions = {}): Promise<Update> {
    return callMove(this.transport, table, move, options);
  }

  /** Lets the stand-in bot play the seat, or takes it back. */
  async setAutopilot(
    table: Table | string,
    enabled: boolean,
    options: ChangeOptions = {},
  ): Promise<Update> {
    const request = { tableId: idOf(table), enabled, requestId: options.requestId };
    return toUpdate(await this.transport.call(rpc.setAutopilot, request, options.signal));
  }

  /** What the stand-in bot would do now. Undefined if it would let a chance out of turn go by. */
  async suggestMove(table: Table | string, options: CallOptions = {}): Promise<Move | undefined> {
    const request = { tableId: idOf(table) };
    return (await this.transport.call(rpc.suggestMove, request, options.signal)).move;
  }
}
