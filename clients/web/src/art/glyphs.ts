import { html, svg } from "lit";

/** Each fills a box of 100 by 100. */
const SUITS: Record<string, string> = {
  C: "M50 4a21 21 0 0 1 15.5 35.2A21 21 0 1 1 54 68c0 13 4 23 13 29H33c9-6 13-16 13-29A21 21 0 1 1 34.5 39.2 21 21 0 0 1 50 4Z",
  D: "M50 1C60 19 74 36 89 50 74 64 60 81 50 99 40 81 26 64 11 50 26 36 40 19 50 1Z",
  H: "M50 96C43 80 5 58 5 31 5 16 16 6 28 6c11 0 19 7 22 18C53 13 61 6 72 6c12 0 23 10 23 25 0 27-38 49-45 65Z",
  S: "M50 2C57 20 93 39 93 61c0 12-9 20-20 20-8 0-15-4-19-11 0 12 4 21 13 27H33c9-6 13-15 13-27-4 7-11 11-19 11C16 81 7 73 7 61 7 39 43 20 50 2Z",
};

/** Strokes in a box of 14 by 20, so that a card looks the same whatever fonts a device has. */
const RANKS: Record<string, string> = {
  2: "M1.5 5.3C1.5-1.6 12.5-1.8 12.5 5.3 12.5 11 2 13 1.5 20H13",
  3: "M2 0h10L6 8c9-.5 8.5 12 .8 12C4 20 2 18.7 1.2 16.5",
  4: "M10 20V0L.5 14H14",
  5: "M12 0H3L2 9c4-3.5 11-2 11 4.7 0 7.5-9.5 8-11.8 3",
  6: "M11.5 1.3C6-2.3 1.2 2 1.2 11c0 6 2 9 5.8 9 7.5 0 8-12.2.3-12.2-3 0-5.5 2-6 5",
  7: "M1 0h12C8.5 6 6 12 5.5 20",
  8: "M7 9c-6.7 0-6.7-9 0-9s6.7 9 0 9c-7.8 0-7.8 11 0 11s7.8-11 0-11",
  9: "M2.5 18.7C8 22.3 12.8 18 12.8 9c0-6-2-9-5.8-9-7.5 0-8 12.2-.3 12.2 3 0 5.5-2 6-5",
  10: "M-1.8 2 .6 0v20M10.5 0c-6.2 0-6.2 20 0 20s6.2-20 0-20",
  J: "M6 0h7M10.5 0v14c0 8-9 8-9 1",
  Q: "M7 0C-1.2 0-1.2 20 7 20S15.2 0 7 0M7.5 14l6 7.5",
  K: "M2 0v20M12.5 0 2 12M6 8l7 12",
  A: "M1 20 7 0l6 20M3 14h8",
};

export const rankOf = (card: string) => card.slice(0, -1);
export const suitOf = (card: string) => card.slice(-1);
export const inkOf = (suit: string) => (suit === "H" || suit === "D" ? "red" : "black");

export function pip(suit: string, x: number, y: number, size: number, turn = 0) {
  const place = `translate(${x} ${y}) rotate(${turn}) scale(${size / 100}) translate(-50 -50)`;
  return svg`<path class="pip" d=${SUITS[suit] ?? ""} transform=${place} />`;
}

export function numeral(rank: string, x: number, y: number, height: number) {
  const place = `translate(${x} ${y}) scale(${height / 20}) translate(-7 -10)`;
  return svg`<path class="numeral" d=${RANKS[rank] ?? ""} transform=${place} />`;
}

export function suitIcon(suit: string) {
  return html`<svg class="suit ${inkOf(suit)}" viewBox="0 0 100 100" aria-hidden="true">
    ${pip(suit, 50, 50, 100)}
  </svg>`;
}
