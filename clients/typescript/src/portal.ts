import { Client, type Fields, idOf, rpc } from "./client.js";
import { Credential } from "./credential.js";
import { invalid } from "./errors.js";
import type { IssueTokenRequestSchema } from "./gen/cardtable/v1/service_pb.js";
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

  /** Makes a token for a player's browser or app. */
  async issueToken(
    playerId: string,
    { signal, ...fields }: Fields<typeof IssueTokenRequestSchema, "playerId"> = {},
  ): Promise<string> {
    return (await this.transport.call(rpc.issueToken, { ...fields, playerId }, signal)).token;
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

  /** Ends a table now. One that has already ended is returned as it is. */
  async closeTable(table: Table | string, options: ChangeOptions = {}): Promise<Update> {
    const request = { tableId: idOf(table), requestId: options.requestId };
    return toUpdate(await this.transport.call(rpc.closeTable, request, options.signal));
  }

  /** Erases a table that has ended, with its events. */
  async deleteTable(table: Table | string, { signal }: CallOptions = {}): Promise<void> {
    await this.transport.call(rpc.deleteTable, { tableId: idOf(table) }, signal);
  }
}
