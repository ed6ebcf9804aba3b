import {
  Bot,
  durationFromMs,
  durationMs,
  type Player,
  type Table,
  Visibility,
} from "@cardtable/client";
import { peopleAt } from "./offers.js";

/** The server refuses a player's table whose bots are quicker. */
const LEAST_BOT_DELAY_MS = 300;

/** Seats the player at a table like this one. It stands in for Rematch during an upgrade. */
export async function openTableLike(player: Player, old: Table): Promise<Table> {
  const { game, dealCount, kingRules, sasakkiRules, visibility, you } = old;
  if (visibility === Visibility.PUBLIC && peopleAt(old).length > 1) {
    // Whoever else presses the button lands in the same pool.
    const pool = `again:${old.id}`;
    return (await player.quickJoin({ game, kingRules, sasakkiRules, pool })).table;
  }
  const seats = old.seats.map(({ playerId, displayName, bot, left }, seat) => {
    if (seat === you?.seat) return { playerId, displayName };
    if (bot) return { bot, displayName };
    return left || visibility === Visibility.PRIVATE ? { bot: Bot.STEADY } : {};
  });
  const delay = old.timing?.botDelay ? durationMs(old.timing.botDelay) : 0;
  const botDelay = durationFromMs(Math.max(delay, LEAST_BOT_DELAY_MS));
  const timing = old.timing && { ...old.timing, botDelay };
  const request = { game, dealCount, kingRules, sasakkiRules, visibility, seats, timing };
  return (await player.createTable(request)).table;
}
