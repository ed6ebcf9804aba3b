import { type GetReplayResponse, Player, type Table, type Token } from "@cardtable/client";
import { Bearer } from "../table/visit/bearer.js";
import { refusalOfOrigin } from "../table/visit/origin.js";
import { houseRules } from "../text/words.js";

const SUSPICIOUS_MS = 1000;

/** A deal that is over. Void deals share their number with the next, and `attempt` counts them. */
export interface Deal {
  dealNumber: number;
  attempt: number;
  ending: "scored" | "void" | "cutShort";
}

/** A table and its deals that are over, each fetched when it is first wanted. */
export class Match {
  readonly table: Table;
  readonly deals: Deal[];
  readonly #player: Player;
  readonly #replays = new Map<Deal, GetReplayResponse>();

  static async open(server: string | URL, token: Token, tableId: string, signal: AbortSignal) {
    const player = new Player({ server, token: new Bearer(token).token });
    const table = await mindingTheOrigin(server, signal, (it) =>
      player.getTable(tableId, { signal: it }),
    );
    return new Match(player, table, dealsOf(table, await voidDeals(player, table, signal)));
  }

  private constructor(player: Player, table: Table, deals: Deal[]) {
    this.#player = player;
    this.table = table;
    this.deals = deals;
  }

  /** With no number, the first deal. With no attempt, the latest that had the number. */
  find(dealNumber: number, attempt: number): Deal | undefined {
    const numbered = this.deals.filter((deal) => deal.dealNumber === (dealNumber || 1));
    return attempt ? numbered.find((deal) => deal.attempt === attempt) : numbered.at(-1);
  }

  /** The strong bot's choices make a replay costly, so none is fetched twice. */
  async replay(deal: Deal, signal: AbortSignal): Promise<GetReplayResponse> {
    const { dealNumber, attempt } = deal;
    const replay =
      this.#replays.get(deal) ??
      (await this.#player.getReplay(this.table, dealNumber, { attempt, signal }));
    this.#replays.set(deal, replay);
    return replay;
  }
}

/** The client would take a refused origin for an outage, and go on trying for half a minute. */
function mindingTheOrigin<Reply>(
  server: string | URL,
  signal: AbortSignal,
  call: (signal: AbortSignal) => Promise<Reply>,
): Promise<Reply> {
  const stop = new AbortController();
  signal.addEventListener("abort", () => stop.abort(signal.reason));
  const check = setTimeout(async () => {
    const refusal = await refusalOfOrigin(server);
    if (refusal) stop.abort(refusal);
  }, SUSPICIOUS_MS);
  return call(stop.signal).finally(() => clearTimeout(check));
}

/** The number of each void deal. They have no line on the score sheet, so only the log tells. */
async function voidDeals(player: Player, table: Table, signal: AbortSignal): Promise<number[]> {
  if (!houseRules(table.kingRules).some(([name, on]) => on && name.startsWith("redeal"))) return [];
  const numbers: number[] = [];
  for await (const { kind, version } of player.listEvents(table, { signal })) {
    if (kind.case === "dealVoided" && version <= table.version) numbers.push(kind.value.dealNumber);
  }
  return numbers;
}

function dealsOf({ dealResults, dealNumber: latest, result, king }: Table, voided: number[]) {
  const endings = [
    ...voided.map((number) => [number, "void"] as const),
    ...dealResults.map(({ dealNumber }) => [dealNumber, "scored"] as const),
  ];
  const isCutShort = result && latest > dealResults.length && !king?.voidCause;
  const all = isCutShort ? [...endings, [latest, "cutShort"] as const] : endings;
  const deals: Deal[] = [];
  for (const [dealNumber, ending] of all.sort(([one], [other]) => one - other)) {
    const before = deals.at(-1);
    const attempt = before?.dealNumber === dealNumber ? before.attempt + 1 : 1;
    deals.push({ dealNumber, attempt, ending });
  }
  return deals;
}
