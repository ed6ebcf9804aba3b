export interface Point {
  x: number;
  y: number;
}

/** Where things go in an element of one size. All lengths are in pixels. */
export interface Frame {
  size: "wide" | "short" | "tall" | "watch";
  width: number;
  height: number;
  /** The width of a card in the hand, and of one on the felt. */
  card: number;
  played: number;
  /** The heights of the two bands at the bottom: the player's controls, and under them the hand. */
  dock: number;
  hand: number;
  /** The most cards in one row of the hand. */
  row: number;
  centre: Point;
  /** The width that a play may cover. */
  room: number;
  /** Anticlockwise from the bottom. */
  seats: [Point, Point, Point, Point];
}

export const CARD_RATIO = 1.4;

export const clamp = (least: number, value: number, most: number) =>
  Math.max(least, Math.min(value, most));

export function frameOf(width: number, height: number): Frame {
  if (width < 290 || height < 270) return watch(width, height);
  if (width < 700 && height > 460) return tall(width, height);
  return wide(width, height);
}

/** On an upright phone, the side seats move up to leave a sheet the whole width. */
export function betweenDeals(frame: Frame): Frame {
  if (frame.size !== "tall") return frame;
  const [bottom, right, top, left] = frame.seats;
  const y = top.y + 40;
  return { ...frame, seats: [bottom, { ...right, y }, top, { ...left, y }] };
}

/** Whether a notice fits between the top seat and the play, on an upright phone. */
export const hasGapAbovePlay = ({ size, centre, played, seats }: Frame) =>
  size === "tall" && centre.y - played * 1.47 - seats[2].y > 84;

type Measures = Omit<Frame, "centre" | "seats">;

/** Centres the play between `top` and the dock, with the side seats `side` from the edges. */
function around(measures: Measures, side: number, topSeat: number, top: number): Frame {
  const { width, height, dock, hand } = measures;
  const centre = { x: width / 2, y: (top + height - dock - hand) / 2 };
  const seats: Frame["seats"] = [
    { x: centre.x, y: height - hand - dock / 2 },
    { x: width - side, y: centre.y - measures.played * 0.3 },
    { x: centre.x, y: topSeat },
    { x: side, y: centre.y - measures.played * 0.3 },
  ];
  return { ...measures, centre, seats };
}

function wide(width: number, height: number): Frame {
  const short = height < 560;
  const card = clamp(44, Math.min(width / 9, height / (short ? 6 : 6.6)), 132);
  const hand = card * (short ? 1.3 : 1.66);
  const dock = short ? 52 : 76;
  const top = short ? 52 : 96 + card * 0.4;
  const played = clamp(30, (height - hand - dock - top) / 3.1, card * 0.92);
  const side = Math.max(short ? 60 : 90, (width - height * (short ? 2.2 : 1.6)) / 2 + 70);
  const room = Math.min(width - 2 * side - 2.4 * card, card * 5);
  const size = short ? "short" : "wide";
  const measures = { size, width, height, card, played, dock, hand, row: 13, room } as const;
  return around(measures, side, short ? 28 : 68, top);
}

function tall(width: number, height: number): Frame {
  const card = clamp(50, Math.min(width / 5, height / 9), 92);
  const hand = card * 2.25;
  const dock = 92;
  const top = 138;
  const fits = Math.min((height - hand - dock - top) / 3.2, (width - 170) / 3.3);
  const played = clamp(30, fits, card * 0.9);
  const measures = { width, height, card, played, dock, hand, row: 7, room: width - 170 };
  return around({ size: "tall", ...measures }, 44, 92, top);
}

function watch(width: number, height: number): Frame {
  const card = Math.min((width - 8) / 7 - 2, height / 8.2);
  const hand = card * CARD_RATIO * 2 + 5;
  const measures = { width, height, card, played: card * 0.92, hand, row: 7, room: width - 76 };
  return around({ size: "watch", dock: 30, ...measures }, 19, 15, 29);
}
