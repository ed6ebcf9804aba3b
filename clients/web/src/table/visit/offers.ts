import { type Seat, type Table, Visibility } from "@cardtable/client";
import type { Bearer } from "./bearer.js";

export const isOpen = ({ playerId, bot }: Seat) => !playerId && !bot;
export const peopleAt = ({ seats }: Table) => seats.filter((seat) => seat.playerId && !seat.left);

export const hasRoomFor = ({ seats, result }: Table, playerId: string) =>
  !result && seats.some((seat) => isOpen(seat) && (seat.reservedFor ?? playerId) === playerId);

export type Offers = ReturnType<typeof offersTo>;

/** What someone may do at a table, apart from moving. No button is shown for anything else. */
export function offersTo({ playerId, hasName, isTiedToOneTable }: Bearer, table: Table) {
  const { you, managed, result, seats } = table;
  const runsItself = !managed && !result;
  const isAlone = peopleAt(table).length === 1;
  return {
    sit: runsItself && !you && !!playerId && hasRoomFor(table, playerId),
    rejoin: runsItself && seats.some((seat) => seat.left && seat.playerId === playerId),
    addBot: runsItself && !!you && (isAlone || !mayBeInAPool(table)),
    deal: runsItself && !!you,
    pause: runsItself && !!you && isAlone,
    rename: !result && !!you && !hasName,
    playAgain: !managed && !!you && !isTiedToOneTable,
  };
}

/**
 * Nobody may choose bots for others who have quick-joined. A view does not name its pool, but each
 * such table looks like this, and fills with bots by itself.
 */
function mayBeInAPool({ timing, visibility, joinCode, previousTableId }: Table): boolean {
  return !!timing?.botFill && visibility !== Visibility.UNLISTED && !joinCode && !previousTableId;
}
