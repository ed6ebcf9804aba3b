import { html, svg } from "lit";
import { court } from "./court.js";
import { inkOf, numeral, pip, rankOf, suitOf } from "./glyphs.js";

type Point = readonly [x: number, y: number];

const row = (y: number): Point[] => [
  [35, y],
  [65, y],
];
const middle = (...ys: number[]) => ys.map((y): Point => [50, y]);
const CORNERS = [...row(30), ...row(110)];
const EIGHT = [...CORNERS, ...row(56.7), ...row(83.3)];
const PIPS: Record<string, Point[]> = {
  2: middle(30, 110),
  3: middle(30, 70, 110),
  4: CORNERS,
  5: [...CORNERS, ...middle(70)],
  6: [...CORNERS, ...row(70)],
  7: [...CORNERS, ...row(70), ...middle(50)],
  8: [...CORNERS, ...row(70), ...middle(50, 90)],
  9: [...EIGHT, ...middle(70)],
  10: [...EIGHT, ...middle(43.3, 96.7)],
};

/** A card's face. A plain one has only its rank and suit, for sizes at which pips would blur. */
export function face(card: string, plain = false) {
  const rank = rankOf(card);
  const suit = suitOf(card);
  const index = svg`${numeral(rank, 13, 17, 17)}${pip(suit, 13, 37, 14.5)}`;
  return html`<svg class="face ${inkOf(suit)}" viewBox="0 0 100 140" aria-hidden="true">
    ${
      plain
        ? svg`${numeral(rank, 50, 40, 50)}${pip(suit, 50, 104, 54)}`
        : svg`${index}<g transform="rotate(180 50 70)">${index}</g>${picture(rank, suit)}`
    }
  </svg>`;
}

function picture(rank: string, suit: string) {
  if (rank === "A") return ace(suit);
  const pips = PIPS[rank];
  if (!pips) return court(rank, suit);
  const size = pips.length > 8 ? 20 : 22;
  return pips.map(([x, y]) => pip(suit, x, y, size, y > 70 ? 180 : 0));
}

function ace(suit: string) {
  return svg`
    <circle cx="50" cy="70" r="30" fill="none" stroke="#d3a53c" stroke-width=".8" />
    <circle cx="50" cy="70" r="33" fill="none" stroke="#d3a53c" stroke-width="1.6"
      stroke-linecap="round" pathLength="44" stroke-dasharray="0 1" />
    ${pip(suit, 50, suit === "H" ? 72 : 69, 40)}`;
}
