import { type SVGTemplateResult, svg } from "lit";
import { pip } from "./glyphs.js";

const GOLD = "#e9b949";
const SKIN = "#fbe0c3";
const WHITE = "#fffdf7";
const LINE = "#2a2333";

interface Dress {
  robe: string;
  trim: string;
  hair: string;
}

const DRESS: Record<string, Dress> = {
  C: { robe: "#1f6b58", trim: "#c22a35", hair: "#7a4a26" },
  D: { robe: "#d4532b", trim: "#24508f", hair: "#d99a3a" },
  H: { robe: "#c22a35", trim: "#24508f", hair: "#a9622b" },
  S: { robe: "#24407a", trim: "#c22a35", hair: "#4a4658" },
};

const shape = (fill: string, d: string) => svg`<path fill=${fill} d=${d} />`;
const line = (stroke: string, width: number, d: string) =>
  svg`<path fill="none" stroke=${stroke} stroke-width=${width} d=${d} />`;
/** Round dots at the points of a path such as "M1 2h0M3 4h0". */
const dots = line;

const head = [
  shape(SKIN, "M47.5 44v8h9v-8Z"),
  shape(SKIN, "M44 31v8c0 6 4 10 8 10s8-4 8-10v-8Z"),
  dots(LINE, 1.6, "M48.4 37.4h0M55.6 37.4h0"),
  line(LINE, 0.6, "M46.3 35.3q2-1.3 4 0M53.7 35.3q2-1.3 4 0M52 37.5l-1 4h1.8"),
];

const king = ({ robe, trim, hair }: Dress) => [
  shape(hair, "M43 30c-4 6-1 10-4 15-1 4 3 6 7 4h12c4 2 8 0 7-4-3-5 0-9-4-15Z"),
  shape(robe, "M24 70c0-11 8-17 20-20h16c10 3 16 9 16 20Z"),
  shape(trim, "M45 52h14l-2 18H47Z"),
  shape(WHITE, "M44 48c-5 1-9 3-12 6l9 16h7ZM60 48c4 1 8 3 10 6l-7 16h-7Z"),
  dots(LINE, 1.3, "M38 55h0M42 54h0M41 60h0M44 65h0M62 54h0M66 55h0M63 60h0M60 65h0"),
  dots(GOLD, 2.6, "M52 62h0M52 67h0M29 66h0M32 61h0M71 66h0"),
  head,
  shape(hair, "M44 39c0 9 3 15 8 19 5-4 8-10 8-19-1 4-3 5-5 4h-6c-2 1-4 0-5-4Z"),
  shape(hair, "M52 42.5c-3-1-4 3-7 2 2 3 6 2 7 0 1 2 5 3 7 0-3 1-4-3-7-2Z"),
  shape(trim, "M44 28c0-10 16-10 16 0Z"),
  shape(GOLD, "M43 32l-3-13 7 6 5-8 5 8 7-6-3 13Z"),
  line(LINE, 0.6, "M42.3 28.5h19.4"),
  dots(trim, 1.8, "M47 30.3h0M52 30.3h0M57 30.3h0M40 18.5h0M52 16.5h0M64 18.5h0"),
  shape("#dde3ea", "M69.2 54V22l1.8-5 1.8 5v32Z"),
  shape(GOLD, "M66.5 54h9v2.4h-3.2V66h-2.6v-9.6h-3.2Z"),
  shape(SKIN, "M68 59c2-1.5 6-1.5 6 1v2c0 2.5-5 2.5-6 1Z"),
];

const queen = ({ robe, trim, hair }: Dress) => [
  shape(trim, "M43 28c-6 8-7 18-9 28h35c-2-10-2-20-8-28Z"),
  shape(hair, "M44 29c-5 6-2 12-5 18-1 5 3 7 7 6h12c4 1 8-1 7-6-3-6 0-12-5-18Z"),
  shape(robe, "M24 70c1-10 9-15 20-18h16c9 3 15 8 16 18Z"),
  shape(GOLD, "M39 53.5 46 70h12l7-16.5-5-1.5H44Z"),
  shape(trim, "M45 58l4 12h6l4-12Z"),
  shape(SKIN, "M47.5 50 43 52.5c2 10 16 10 18 0L56.5 50Z"),
  dots(WHITE, 2, "M29 66h0M34 66h0M39 66h0M32 61h0M37 61h0M65 66h0M52 64h0M52 68h0"),
  head,
  dots(trim, 1.4, "M47.5 53.3h0M49.5 55h0M52 55.7h0M54.5 55h0M56.5 53.3h0"),
  shape(hair, "M43.5 38c4-1 7-4 8.5-7 1.5 3 4.5 6 8.5 7v-9h-17Z"),
  line("#c22a35", 1.3, "M50.2 44.4q1.8 1.2 3.6 0"),
  dots("#f3b3a2", 2.6, "M46.8 41.3h0M57.2 41.3h0"),
  shape(GOLD, "M44 30l-3-9q4 4 6-1.5 3 4 5-2 2 6 5 2 2 5.5 6 1.5l-3 9q-8-3-16 0Z"),
  dots(trim, 2, "M52 25h0M41 20.5h0M52 17h0M63 20.5h0"),
  line("#1f6b58", 1.2, "M70 66V42m0 10q4-1 4-5"),
  shape("#c22a35", "M70 43c-5 0-5-6-4-9l2.5 2L70 32l1.5 4 2.5-2c1 3 1 9-4 9Z"),
  shape(SKIN, "M67 59c2-1.5 6-1.5 6 1v2c0 2.5-5 2.5-6 1Z"),
];

const jack = ({ robe, trim, hair }: Dress) => [
  shape(hair, "M43 30c-2 5-1 8-3 12-1 4 3 6 6 4h12c3 2 7 0 6-4-2-4-1-7-3-12Z"),
  shape(trim, "M24 70c0-10 8-16 20-18h16c10 2 16 8 16 18Z"),
  line(GOLD, 1.6, "M29 69q0-6 3-10M34 69q0-8 3-13"),
  shape(robe, "M40 53l1 17h22l1-17-4-1H44Z"),
  shape(GOLD, "M40 53l17 17h6v-1L46 52Z"),
  dots(WHITE, 1.8, "M45 64h0M48 67h0M45 68h0M59 59h0"),
  head,
  shape(WHITE, "M45 49l7 3 7-3 3 5-7 3-3-4.5-3 4.5-7-3Z"),
  line("#a8402f", 0.9, "M49.8 44.3q2.2 1.6 4.4 0"),
  shape(WHITE, "M54 26c0-7 6-11 13-10-2 2-1 5-5 6 0 3-4 4-8 4Z"),
  shape(robe, "M43 31c-6-3-3-9 6-9.5 8-.5 17 3 15 7l-3 2.5Z"),
  shape(GOLD, "M43 30q9-2.5 18 0v3q-9-2.5-18 0Z"),
  line("#7a4a26", 1.5, "M71 69V30"),
  shape("#dde3ea", "M71 19c3 5 4 9 0 14-4-5-3-9 0-14Z"),
  shape(SKIN, "M68 59c2-1.5 6-1.5 6 1v2c0 2.5-5 2.5-6 1Z"),
];

const FIGURES: Record<string, (dress: Dress) => unknown> = { K: king, Q: queen, J: jack };

/** The picture of a king, queen or jack: one half, and the same again upside down. */
export function court(rank: string, suit: string): SVGTemplateResult {
  const dress = DRESS[suit];
  const half = svg`
    <g stroke=${LINE} stroke-width=".6" stroke-linejoin="round" stroke-linecap="round">
      ${dress && FIGURES[rank]?.(dress)}
    </g>
    ${pip(suit, 31.5, 22.5, 11)}`;
  return svg`
    <rect x="24" y="13" width="52" height="114" rx="3" fill="#fbf1d5" stroke="#c79a35"
      stroke-width=".9" />
    ${half}<g transform="rotate(180 50 70)">${half}</g>
    <path d="M24 68h52v4H24Z" fill=${GOLD} stroke=${LINE} stroke-width=".6" />
    <path d="M28 70h45" stroke=${LINE} stroke-width="1.4" stroke-linecap="round"
      stroke-dasharray="0 4" />`;
}
