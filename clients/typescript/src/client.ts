import type { DescMessage, MessageInitShape } from "@bufbuild/protobuf";
import type { TableEvent } from "./gen/cardtable/v1/event_pb.js";
import {
  CardTableService,
  type CreateTableRequestSchema,
  type DealRequestSchema,
  type GetReplayResponse,
  type ListEventsRequestSchema,
  type ListTablesRequestSchema,
  type RematchRequestSchema,
} from "./gen/cardtable/v1/service_pb.js";
import type { Bot, Table } from "./gen/cardtable/v1/table_pb.js";
import type { ChangeOptions } from "./moves.js";
import { type FollowOptions, LiveSession, type Session } from "./session.js";
import type { CallOptions, Transport } from "./transport.js";
import { toUpdate, type Update } from "./update.js";

export const rpc = CardTableService.method;

/** The fields of a request, all optional, less those that the method fills in. */
export type Fields<Request extends DescMessage, Filled extends string = never> = Omit<
  Extract<MessageInitShape<Request>, { $typeName?: undefined }>,
  "$typeName" | "$unknown" | Filled
> &
  CallOptions;

export function idOf(table: Table | string): string {
  return typeof table === "string" ? table : table?.id;
}

/** The calls that a portal and a player both have. */
export abstract class Client {
  protected readonly transport: Transport;

  protected constructor(transport: Transport) {
    this.transport = transport;
  }

  /** Creates a table. A player is seated at it, and may fill the other seats only with bots. */
  async createTable({
    signal,
    ...fields
  }: Fields<typeof CreateTableRequestSchema>): Promise<Update> {
    return toUpdate(await this.transport.call(rpc.createTable, fields, signal));
  }

  /** Plays again after a table has ended. A player takes their seat, and a portal seats all. */
  async rematch(
    table: Table | string,
    { signal, ...fields }: Fields<typeof RematchRequestSchema, "tableId"> = {},
  ): Promise<Update> {
    const request = { ...fields, tableId: idOf(table) };
    return toUpdate(await this.transport.call(rpc.rematch, request, signal));
  }

  /** The table as the caller may see it now. */
  async getTable(table: Table | string, { signal }: CallOptions = {}): Promise<Table> {
    return toUpdate(await this.transport.call(rpc.getTable, { tableId: idOf(table) }, signal))
      .table;
  }

  /** The tables that match, without hands. Pages are fetched as you read. */
  async *listTables(
    options: Fields<typeof ListTablesRequestSchema, "pageToken"> = {},
  ): AsyncGenerator<Table, void> {
    const { signal, ...fields } = options;
    let pageToken = "";
    do {
      const page = await this.transport.call(rpc.listTables, { ...fields, pageToken }, signal);
      yield* page.tables;
      pageToken = page.nextPageToken;
    } while (pageToken);
  }

  /** A table's events so far, or one deal's, oldest first. Pages are fetched as you read. */
  async *listEvents(
    table: Table | string,
    options: Fields<typeof ListEventsRequestSchema, "tableId"> = {},
  ): AsyncGenerator<TableEvent, void> {
    const { signal, ...fields } = options;
    const request = { ...fields, pageSize: fields.pageSize ?? 1000, tableId: idOf(table) };
    for (;;) {
      const page = await this.transport.call(rpc.listEvents, request, signal);
      yield* page.events;
      const last = page.lastVersion ?? page.tableVersion;
      request.afterVersion = page.events.at(-1)?.version ?? last;
      if (request.afterVersion >= last) return;
    }
  }

  /**
   * A deal that is over: its opening position, and the position after each move.
   * `attempt`, from 1, picks one of the void deals that had this number. Default: the latest.
   * `withoutSuggestions` leaves out the strong bot's choices, which are most of the cost.
   */
  getReplay(
    table: Table | string,
    dealNumber: number,
    {
      attempt,
      withoutSuggestions,
      signal,
    }: CallOptions & { attempt?: number; withoutSuggestions?: boolean } = {},
  ): Promise<GetReplayResponse> {
    return this.transport.call(
      rpc.getReplay,
      { tableId: idOf(table), dealNumber, attempt, withoutSuggestions },
      signal,
    );
  }

  /** Puts a bot in an open seat: the lowest, unless `seat` names one. */
  async addBot(
    table: Table | string,
    bot: Bot,
    { signal, ...fields }: ChangeOptions & { seat?: number; displayName?: string } = {},
  ): Promise<Update> {
    // Without a bot, this request would seat the caller.
    const request = { ...fields, bot: bot ?? 0, tableId: idOf(table) };
    return toUpdate(await this.transport.call(rpc.joinTable, request, signal));
  }

  /** Starts the next deal. Given a table, it throws STALE_TURN if there has been a deal since. */
  async deal(
    table: Table | string,
    { signal, ...fields }: Fields<typeof DealRequestSchema, "tableId" | "turnNumber"> = {},
  ): Promise<Update> {
    const turnNumber = typeof table === "string" ? undefined : table?.turnNumber;
    const request = { ...fields, tableId: idOf(table), turnNumber };
    return toUpdate(await this.transport.call(rpc.deal, request, signal));
  }

  /** Stops the clocks and the bots. A player may, if nobody else is at an unmanaged table. */
  async pauseTable(table: Table | string, options: ChangeOptions = {}): Promise<Update> {
    const request = { tableId: idOf(table), requestId: options.requestId };
    return toUpdate(await this.transport.call(rpc.pauseTable, request, options.signal));
  }

  /** Ends a pause. The turn begins afresh. */
  async resumeTable(table: Table | string, options: ChangeOptions = {}): Promise<Update> {
    const request = { tableId: idOf(table), requestId: options.requestId };
    return toUpdate(await this.transport.call(rpc.resumeTable, request, options.signal));
  }

  /** Opens a session. Given a table, its events start after that table; given an id, from now. */
  follow(table: Table | string, options: FollowOptions = {}): Session {
    const cursor = options.cursor ?? (typeof table === "string" ? "" : table?.cursor);
    return new LiveSession(this.transport, idOf(table), { ...options, cursor });
  }
}
