import { html, nothing } from "lit";
import { guard } from "lit/directives/guard.js";
import { repeat } from "lit/directives/repeat.js";
import { face } from "../../art/card.js";
import {
  cardNames,
  combinationName,
  nameInText,
  placeName,
  seatName,
  signed,
} from "../../text/words.js";
import type { Play } from "../position.js";
import { placeOf, type View } from "../view.js";

/** The four hands, face up, around the trick or the pile. */
export function felt(view: View) {
  const { position } = view;
  return html`<div class="felt ${position.king ? "king" : "sasakki"}">
    ${position.hands.map((hand, number) => seat(view, number, hand))}
    <div class="centre">
      ${repeat(
        position.plays,
        ({ cards }) => cards[0],
        (it) => play(view, it),
      )}
    </div>
  </div>`;
}

function seat(view: View, number: number, hand: string[]) {
  const { t, table, position } = view;
  const { step, toAct } = position;
  const name = seatName(t, table, number);
  const label = hand.length ? cardNames(t, ...hand) : t("seat.cards", { n: 0 });
  return html`<div class="seat ${placeOf(view, number)}" role="group" aria-label=${name}
    aria-current=${toAct === number}>
    <p class="plate"><bdi>${name}</bdi>${chips(view, number)}</p>
    <div class="hand" role="img" aria-label=${label}>
      ${cards(hand, step?.suggestion?.cards)}
    </div>
  </div>`;
}

function chips({ t, position, playback }: View, number: number) {
  const { king, sasakki, isLast } = position;
  const { result, steps } = playback.replay;
  const chip = (look: string, text: string) => html`<span class="chip ${look}">${text}</span>`;
  const score = isLast ? result?.scores[number] : undefined;
  const points = king?.points[number];
  // With every hand face up, the sides are no secret from the start.
  const isRed = steps.at(-1)?.sasakki?.redSeats.includes(number);
  const place = (sasakki?.finishOrder.indexOf(number) ?? -1) + 1;
  return [
    king?.contract && chip("tricks", t("seat.tricks", { n: king.tricksWon[number] ?? 0 })),
    isRed && chip("side", t("seat.red")),
    place && chip("place", placeName(t, place)),
    !isLast && sasakki?.passed.includes(number) && chip("passed", t("move.PASS")),
    score === undefined
      ? points && chip("points", signed(points))
      : chip("score", t("replay.score", { score: signed(score) })),
  ].map((it) => it || nothing);
}

function play(view: View, { seat, cards: played, combination }: Play) {
  const { t, table, position } = view;
  const label = t("table.played", {
    name: nameInText(t, table, seat),
    cards: cardNames(t, ...played),
  });
  return html`<div class="play ${placeOf(view, seat)} ${position.winner === seat ? "won" : ""}"
    role="img" aria-label=${label}>
    <div class="cards">${cards(played)}</div>
    <p>
      ${combination ? html`<b>${combinationName(t, combination)}</b>` : nothing}
      <bdi>${seatName(t, table, seat)}</bdi>
    </p>
  </div>`;
}

/** Each has both faces, and the style sheet shows the one that suits the size. */
function cards(names: string[], suggested: string[] = []) {
  const draw = (name: string) => html`<span data-card=${name}
    class="card ${suggested.includes(name) ? "suggested" : ""}">
    ${guard([name], () => [face(name), face(name, true)])}
  </span>`;
  return repeat(names, (name) => name, draw);
}
