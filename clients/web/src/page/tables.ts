import {
  Bot,
  durationFromMs,
  Game,
  type Player,
  type Table,
  TableStatus,
  Visibility,
} from "@cardtable/client";
import { dealIfFull } from "../table/again.js";
import type { Guest } from "./guest.js";

const MOST_LISTED = 12;
const PAUSE_BETWEEN_DEALS_MS = 6000;
const BOT_NAMES: Partial<Record<Game, string[]>> = {
  [Game.KING]: ["Deniz", "Ece", "Kerem"],
  [Game.SASAKKI]: ["Hana", "Jun", "Mina"],
};

export interface Wishes {
  game: Game;
  dealCount?: number;
  bot?: Bot;
  friends?: number;
  turnSeconds?: number;
  isPublic?: boolean;
  houseRules?: Record<string, boolean>;
}

export async function openTable(player: Player, wishes: Wishes): Promise<Table> {
  const { game, dealCount, bot = Bot.STEADY, friends = 0, turnSeconds = 0, houseRules } = wishes;
  const bots = (BOT_NAMES[game] ?? []).slice(friends).map((displayName) => ({ bot, displayName }));
  const { table } = await player.createTable({
    game,
    dealCount,
    seats: [...Array.from({ length: friends + 1 }, () => ({})), ...bots],
    visibility: wishes.isPublic ? Visibility.PUBLIC : Visibility.UNLISTED,
    [game === Game.KING ? "kingRules" : "sasakkiRules"]: houseRules,
    timing: {
      turnTimeout: durationFromMs(turnSeconds * 1000),
      // Alone with bots, a player deals when they have read the scores.
      autoDeal: friends ? durationFromMs(PAUSE_BETWEEN_DEALS_MS) : undefined,
    },
  });
  return dealIfFull(player, table);
}

export interface Listing {
  mine: Table[];
  others: Table[];
}

/** The unfinished tables at which the guest sits, and the public ones at which they do not. */
export async function listTables(guest: Guest): Promise<Listing> {
  if (!guest.id) await guest.token();
  const { player, id: playerId } = guest;
  const first = async (filter: { status: TableStatus; playerId?: string }) => {
    const tables: Table[] = [];
    for await (const table of player.listTables({ ...filter, pageSize: MOST_LISTED })) {
      if (tables.push(table) === MOST_LISTED) break;
    }
    return tables;
  };
  const unfinished = async (filter: { playerId?: string }) => {
    const statuses = [TableStatus.WAITING, TableStatus.READY, TableStatus.PLAYING];
    return (await Promise.all(statuses.map((status) => first({ ...filter, status })))).flat();
  };
  const sits = ({ seats }: Table) => seats.some((seat) => seat.playerId === playerId && !seat.left);
  const [mine, all] = await Promise.all([unfinished({ playerId }), unfinished({})]);
  const others = all.filter((table) => table.visibility === Visibility.PUBLIC && !sits(table));
  return { mine: mine.filter(sits), others: others.slice(0, MOST_LISTED) };
}
