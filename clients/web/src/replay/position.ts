import type {
  Combination,
  GetReplayResponse,
  KingView,
  ReplayStep,
  SasakkiView,
} from "@cardtable/client";

/** Cards that one seat has put on the felt. */
export interface Play {
  seat: number;
  cards: string[];
  combination?: Combination;
}

/** A deal after some number of moves. All of it is the server's word: no rule is applied here. */
export interface Position {
  hands: string[][];
  king?: KingView;
  sasakki?: SasakkiView;
  toAct?: number;
  /** The move that led here. There is none before the first. */
  step?: ReplayStep;
  /** The trick or the top of the pile. One that has just been won is still shown. */
  plays: Play[];
  winner?: number;
  isLast: boolean;
}

export function positionAfter(replay: GetReplayResponse, moves: number): Position {
  const step = replay.steps[moves - 1];
  const { hands, king, sasakki } = step ?? replay;
  return {
    hands: hands.map(({ cards }) => cards),
    king,
    sasakki,
    toAct: step ? step.toAct : replay.firstSeat,
    step,
    ...(king ? trickOf(king) : pileOf(sasakki)),
    isLast: moves === replay.steps.length,
  };
}

export const differs = (step: ReplayStep | undefined) =>
  !!(step?.suggestion || step?.suggestsNoMove);

function trickOf({ trick, lastTrick }: KingView) {
  if (trick.length || !lastTrick) {
    return { plays: trick.map(({ seat, card }) => ({ seat, cards: [card] })) };
  }
  const { cards, leader, winner } = lastTrick;
  return { plays: cards.map((card, i) => ({ seat: (leader + i) % 4, cards: [card] })), winner };
}

function pileOf(view: SasakkiView | undefined) {
  if (view?.pile) return { plays: [view.pile] };
  return { plays: view?.lastPile ? [view.lastPile] : [], winner: view?.lastPile?.seat };
}
