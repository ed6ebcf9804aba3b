import {
  type Combination,
  type Table,
  type TableEvent,
  TableStatus,
  type Update,
} from "@cardtable/client";

/** Cards that one seat has put on the felt. */
export interface Play {
  seat: number;
  cards: string[];
  combination?: Combination;
}

/** One moment of the table, as it is shown. */
export interface Scene {
  table: Table;
  /** The trick or the pile, oldest first. */
  plays: Play[];
  /** Who has won the plays, and for how many points. */
  taken?: { seat: number; points: number };
  /** The plays are on their way off the felt. */
  leaving?: boolean;
  /** What has just happened. */
  events: TableEvent[];
  /** How long it stays before the next scene, in milliseconds. */
  dwell: number;
  /** `table` already includes moves that later scenes will show. */
  ahead?: boolean;
}

const DWELL = { deal: 700, move: 350, taken: 1300, leaving: 380 };

/** The table with no history, as after a reload. */
export function still(table: Table): Scene {
  const { king, sasakki, status } = table;
  const trick = king?.trick.map(({ seat, card }) => ({ seat, cards: [card] }));
  const plays = status === TableStatus.PLAYING ? (trick ?? (sasakki?.pile && [sasakki.pile])) : [];
  return { table, plays: plays ?? [], events: [], dwell: 0 };
}

/** The scenes that lead from the plays now on the felt to the update's table. */
export function scenesOf(onFelt: Play[], { table, events }: Update): Scene[] {
  const scenes: Scene[] = [];
  const steps = splitAtMoves(events);
  let plays = onFelt;
  for (const step of steps) {
    const ahead = step !== steps.at(-1);
    let taken: Scene["taken"];
    let over = false;
    let dwell = 0;
    for (const { kind } of step) {
      if (kind.case === "dealt") {
        plays = [];
        dwell = DWELL.deal;
      } else if (kind.case === "moved") {
        const { seat, move } = kind.value;
        if (move?.cards.length) plays = [...plays, named({ seat, cards: move.cards }, table)];
        dwell = DWELL.move;
      } else if (kind.case === "trickWon" || kind.case === "pileWon") {
        taken = { seat: kind.value.seat, points: "points" in kind.value ? kind.value.points : 0 };
      } else if (["dealFinished", "dealVoided", "tableEnded"].includes(kind.case ?? "")) {
        over = true;
      }
    }
    const scene = { table, plays, taken, events: step, dwell, ahead };
    if (plays.length && (taken || over)) {
      // A lead can be what ends the pile before it, and then it stays.
      const lead = plays.slice(-1).filter((play) => !over && play === table.sasakki?.pile);
      const won = { ...scene, plays: plays.slice(0, plays.length - lead.length) };
      const rest = { ...won, events: [] };
      scenes.push(
        { ...won, dwell: DWELL.taken },
        { ...rest, leaving: true, dwell: DWELL.leaving },
        { ...rest, plays: lead, taken: undefined, dwell: 0 },
      );
      plays = lead;
    } else {
      scenes.push(scene);
    }
  }
  return scenes;
}

function splitAtMoves(events: TableEvent[]): TableEvent[][] {
  const steps: TableEvent[][] = [[]];
  const isMove = ({ kind }: TableEvent) => kind.case === "moved" || kind.case === "dealt";
  for (const event of events) {
    if (isMove(event) && steps.at(-1)?.some(isMove)) steps.push([]);
    steps.at(-1)?.push(event);
  }
  return steps;
}

/** The table says what its piles count as, and has their cards in order; an event does not. */
function named(play: Play, { sasakki }: Table): Play {
  const piles = [sasakki?.pile, sasakki?.lastPile];
  return piles.find((pile) => pile?.cards.some((card) => card === play.cards[0])) ?? play;
}
