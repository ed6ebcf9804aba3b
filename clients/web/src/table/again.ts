import type { Player, Table } from "@cardtable/client";

/** Spares a player with only bots for company the wait for the first deal. */
export async function dealIfFull(player: Player, table: Table): Promise<Table> {
  const full = table.seats.every(({ playerId, bot }) => playerId || bot);
  if (full && !table.dealNumber && !table.nextDealTime) await player.deal(table);
  return table;
}
