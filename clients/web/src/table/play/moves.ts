import { type Move, MoveKind } from "@cardtable/client";

export const isOutOfTurn = ({ kind }: Move) =>
  kind === MoveKind.INTERRUPT || kind === MoveKind.REVEAL;

/** The first move of this kind; given cards, the one made of exactly those. */
export function findMove(moves: Move[], kind: MoveKind, cards?: string[]): Move | undefined {
  const matches = (move: Move) =>
    !cards ||
    (move.cards.length === cards.length && cards.every((card) => move.cards.includes(card)));
  return moves.find((move) => move.kind === kind && matches(move));
}

/** Where several interrupts are possible, the selected cards choose among them. */
export function interruptFor(moves: Move[], selected: string[]): Move | undefined {
  const interrupts = moves.filter(({ kind }) => kind === MoveKind.INTERRUPT);
  const chosen = interrupts.find(({ cards }) => selected.every((card) => cards.includes(card)));
  return chosen ?? interrupts[0];
}

/** A play of any cards at all, if it is the player's turn to play. */
export function anyPlay(moves: Move[], cards: string[]): Move | undefined {
  const inTurn = findMove(moves, MoveKind.PLAY) ?? findMove(moves, MoveKind.PASS);
  return inTurn && { ...inTurn, kind: MoveKind.PLAY, cards };
}
