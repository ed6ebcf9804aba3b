import {
  Bot,
  CardTableError,
  durationFromMs,
  Game,
  type Player,
  type Table,
  Visibility,
} from "@cardtable/client";
import { stored } from "../../stored.js";
import type { Guest } from "../guest.js";

const PAUSE_BETWEEN_DEALS_MS = 6000;
const BOT_NAMES: Partial<Record<Game, string[]>> = {
  [Game.KING]: ["Deniz", "Ece", "Kerem"],
  [Game.SASAKKI]: ["Hana", "Jun", "Mina"],
};

/** For the table's "Add a bot", which may have no seated bot to take its level from. */
export const chosenLevel = stored("sessionStorage", "cardtable.level");

/** The house rules that are on, by their names in the API. */
export type HouseRules = Record<string, boolean | number>;

export interface Wishes {
  game: Game;
  dealCount: number;
  bot: Bot;
  friends: number;
  turnSeconds: number;
  isPublic: boolean;
  houseRules: HouseRules;
}

export async function openTable(guest: Guest, wishes: Partial<Wishes> & { game: Game }) {
  const { game, dealCount, bot = Bot.STEADY, friends = 0, turnSeconds = 0, houseRules } = wishes;
  const { player } = guest;
  const own = { playerId: await guest.id(), displayName: guest.name };
  const bots = (BOT_NAMES[game] ?? []).slice(friends).map((displayName) => ({ bot, displayName }));
  const request = {
    game,
    dealCount,
    seats: [own, ...Array.from({ length: friends }, () => ({})), ...bots],
    visibility: wishes.isPublic ? Visibility.PUBLIC : Visibility.UNLISTED,
    [game === Game.KING ? "kingRules" : "sasakkiRules"]: houseRules,
    timing: {
      turnTimeout: durationFromMs(turnSeconds * 1000),
      // Alone with bots, a player deals when they have read the scores.
      autoDeal: friends ? durationFromMs(PAUSE_BETWEEN_DEALS_MS) : undefined,
    },
  };
  const forCompany = { withJoinCode: friends > 0, trackPresence: friends > 0 };
  const { table } = await player.createTable({ ...request, ...forCompany }).catch((error) => {
    // Until an upgrade is finished there are no codes and no presence, but the link still works.
    if (error instanceof CardTableError && error.reason === "MIGRATION_NEEDED") {
      return player.createTable(request);
    }
    throw error;
  });
  chosenLevel.set(Bot[bot]?.toLowerCase() ?? "");
  return dealIfFull(player, table);
}

/** Spares a player with only bots for company the wait for the first deal. */
export async function dealIfFull(player: Player, table: Table): Promise<Table> {
  const full = table.seats.every(({ playerId, bot }) => playerId || bot);
  // If this fails the table is open all the same, and has a Deal button.
  if (full && !table.dealNumber && !table.nextDealTime) await player.deal(table).catch(() => {});
  return table;
}
