import { CARD_RATIO, type Frame, type Point } from "./frame.js";

/** Where a card's centre lies, how far it is turned in degrees, and how wide it is. */
export interface Spot extends Point {
  turn: number;
  width: number;
}

/** The direction of each place from the centre. */
const TOWARDS: Point[] = [
  { x: 0, y: 1 },
  { x: 1, y: 0 },
  { x: 0, y: -1 },
  { x: -1, y: 0 },
];
const towards = (place: number) => TOWARDS[place] ?? { x: 0, y: 0 };

/** As a CSS transform of a card that is `frame.card` wide. */
export function transform({ card }: Frame, { x, y, turn, width }: Spot): string {
  const move = `translate(${x.toFixed(1)}px, ${y.toFixed(1)}px)`;
  return `${move} rotate(${turn.toFixed(1)}deg) scale(${(width / card).toFixed(3)})`;
}

export function inHand(frame: Frame, index: number, count: number): Spot {
  const { size, width, height, card, hand, row } = frame;
  const upper = count > row ? Math.ceil(count / 2) : 0;
  const isUpper = index < upper;
  const length = isUpper ? upper : count - upper;
  const offset = (isUpper ? index : index - upper) - (length - 1) / 2;
  const tall = card * CARD_RATIO;
  if (size === "watch") {
    const y = height - 2 - tall * (upper ? 0.5 : 1) - (isUpper ? tall + 1.5 : 0);
    return { x: width / 2 + offset * (card + 2), y, turn: 0, width: card };
  }
  const step = Math.min(card * 0.6, (width - card * 1.45) / Math.max(length - 1, 1));
  const across = offset * step;
  const radius = card * (size === "tall" ? 13 : size === "short" ? 30 : 19);
  const drop = size === "tall" && !isUpper ? card * (upper ? 0.9 : 0.45) : 0;
  return {
    x: width / 2 + across,
    y: height - hand + card * 0.2 + tall / 2 + drop + across ** 2 / (2 * radius),
    turn: (across / radius) * (180 / Math.PI),
    width: card,
  };
}

export function inTrick({ centre, played, size }: Frame, place: number): Spot {
  const { x, y } = towards(place);
  const tidy = size === "watch";
  return {
    x: centre.x + x * played * 1.12,
    y: centre.y + y * played * 0.73,
    turn: tidy ? 0 : ([1.5, 5, -2, -5][place] ?? 0),
    width: played,
  };
}

/** `depth` is how many plays lie on this card's play. */
export function inPile(frame: Frame, place: number, depth: number, index: number, count: number) {
  const { centre, played, room, size } = frame;
  const tidy = size === "watch";
  const width = Math.min(played * (depth ? 0.9 : 1.12), tidy ? room / count : played * 2);
  const step = Math.min(width * (tidy ? 1.04 : 0.42), (room - width) / Math.max(count - 1, 1));
  const offset = index - (count - 1) / 2;
  const { x, y } = towards(place);
  const aside = played * (depth && !tidy ? 0.7 : 0);
  const fan = tidy ? 0 : Math.min(4, 16 / count);
  return {
    x: centre.x + offset * step + x * aside * (count > 4 ? 0.3 : 1),
    y: centre.y - played * 0.3 + y * aside * 0.35 + (offset * fan) ** 2 * played * 0.001,
    turn: offset * fan + (depth && !tidy ? (x || y) * 12 : 0),
    width,
  };
}

/** One of the cards that another player holds, fanned from behind their avatar. */
export function inFan(frame: Frame, place: number, index: number, count: number): Spot {
  const seat = atSeat(frame, place);
  const { x, y } = towards(place);
  const roomy = frame.size === "wide";
  // At the sides it leans upwards, clear of the name.
  const angle = Math.atan2(-y, -x) + x * 0.3 + (index - (count - 1) / 2) * 0.115;
  const reach = roomy ? 26 + frame.card * 0.24 : 24;
  return {
    x: seat.x + Math.cos(angle) * reach,
    y: seat.y + Math.sin(angle) * reach,
    turn: (angle * 180) / Math.PI + 90,
    width: roomy ? frame.card * 0.42 : 24,
  };
}

export function atSeat({ seats, played }: Frame, place: number): Spot {
  return { ...(seats[place] ?? seats[0]), turn: towards(place).x * 40, width: played * 0.45 };
}

export const inPack = ({ centre, played }: Frame): Spot => ({
  ...centre,
  turn: 0,
  width: played * 0.6,
});
