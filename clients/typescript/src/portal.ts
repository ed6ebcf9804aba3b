import { Client, type Fields, idOf, rpc } from "./client.js";
import { Credential } from "./credential.js";
import { invalid } from "./errors.js";
import type {
  BanPlayerRequestSchema,
  CloseTableRequestSchema,
  IssueTokenRequestSchema,
  ReplacePlayerRequestSchema,
  UpdateTableRequestSchema,
} from "./gen/cardtable/v1/service_pb.js";
import type { Table } from "./gen/cardtable/v1/table_pb.js";
import type { ChangeOptions } from "./moves.js";
import { Player, type PlayerOptions } from "./player.js";
import { type CallOptions, type ClientOptions, Transport } from "./transport.js";
import { toUpdate, type Update } from "./update.js";

export interface PortalOptions extends ClientOptions {
  apiKey: string;
}

/** A portal's calls, made with its API key. For your back end: never give a browser the key. */
export class Portal extends Client {
  readonly #apiKey: string;

  constructor(options: PortalOptions) {
    super(new Transport(options, new Credential(options.apiKey)));
    this.#apiKey = options.apiKey;
  }

  /** Makes a token for a player's browser or app. With `spectate`, it only watches a table. */
  async issueToken(
    playerId: string,
    { signal, ...fields }: Fields<typeof IssueTokenRequestSchema, "playerId"> = {},
  ): Promise<string> {
    return (await this.transport.call(rpc.issueToken, { ...fields, playerId }, signal)).token;
  }

  /** Throws a player out, for `ttl` or until unbanned. Returns how many tables they left. */
  async banPlayer(
    playerId: string,
    { signal, ...fields }: Fields<typeof BanPlayerRequestSchema, "playerId"> = {},
  ): Promise<number> {
    return (await this.transport.call(rpc.banPlayer, { ...fields, playerId }, signal)).tableCount;
  }

  /** Lifts a ban. Tokens from before it stay dead. */
  async unbanPlayer(playerId: string, { requestId, signal }: ChangeOptions = {}): Promise<void> {
    await this.transport.call(rpc.unbanPlayer, { playerId, requestId }, signal);
  }

  /** Changes a player's name at every unfinished table. Returns how many there are. */
  async renamePlayer(
    playerId: string,
    displayName: string,
    { requestId, signal }: ChangeOptions = {},
  ): Promise<number> {
    const request = { playerId, displayName, requestId };
    return (await this.transport.call(rpc.renamePlayer, request, signal)).tableCount;
  }

  /** Takes a player's id and name out of all that is stored. Returns how many tables it changed. */
  async erasePlayer(playerId: string, { signal }: CallOptions = {}): Promise<number> {
    return (await this.transport.call(rpc.erasePlayer, { playerId }, signal)).tableCount;
  }

  /** Acts as a player with the API key, and so sees their hand. */
  actAs(playerId: string): Player {
    // A header loses the spaces at its ends, and would then name someone else.
    if (typeof playerId !== "string" || !/^[!-~]([ -~]*[!-~])?$/.test(playerId)) {
      throw invalid("playerId", "A player id is printable ASCII, with no space at either end");
    }
    const transport = new Transport(this.transport, new Credential(this.#apiKey, playerId));
    return new Player(transport as unknown as PlayerOptions);
  }

  /** Changes some clocks from the next turn on, and merges labels. "" removes a label. */
  async updateTable(
    table: Table | string,
    { signal, ...fields }: Fields<typeof UpdateTableRequestSchema, "tableId">,
  ): Promise<Update> {
    const request = { ...fields, tableId: idOf(table) };
    return toUpdate(await this.transport.call(rpc.updateTable, request, signal));
  }

  /** Gives a seat, with its cards and its score, to another person or to a bot. */
  async replacePlayer(
    table: Table | string,
    seat: number,
    { signal, ...fields }: Fields<typeof ReplacePlayerRequestSchema, "tableId" | "seat">,
  ): Promise<Update> {
    const request = { ...fields, tableId: idOf(table), seat };
    return toUpdate(await this.transport.call(rpc.replacePlayer, request, signal));
  }

  /**
   * Ends a table now, with these `winners` and this `note` in its result. One that has already
   * ended is returned as it is, or throws TABLE_ENDED if it lacks them.
   */
  async closeTable(
    table: Table | string,
    options: Fields<typeof CloseTableRequestSchema, "tableId"> = {},
  ): Promise<Update> {
    const { signal, winners, note, requestId } = options;
    const request = { tableId: idOf(table), winners, note, requestId };
    return toUpdate(await this.transport.call(rpc.closeTable, request, signal));
  }

  /** Erases a table that has ended, with its events. */
  async deleteTable(table: Table | string, { signal }: CallOptions = {}): Promise<void> {
    await this.transport.call(rpc.deleteTable, { tableId: idOf(table) }, signal);
  }
}
