import { html, nothing } from "lit";
import { classMap } from "lit/directives/class-map.js";
import { guard } from "lit/directives/guard.js";
import { repeat } from "lit/directives/repeat.js";
import { face } from "../../art/card.js";
import { cardNames, combinationName, signed } from "../../text/words.js";
import { atSeat, inFan, inPack, inPile, inTrick, transform } from "../layout/spots.js";
import type { View } from "../view.js";
import { smallCards, windowCountdown } from "./parts.js";

/** How many of a pile's beaten plays still show under the top one. */
const BEATEN_SHOWN = 2;

/** The trick or the pile. */
export function centre(view: View) {
  const { t, table, frame, scene } = view;
  const { taken, leaving } = scene;
  const plain = frame.size === "watch";
  const plays = table.king ? scene.plays : scene.plays.slice(plain ? -1 : -1 - BEATEN_SHOWN);
  const cards = plays.flatMap((play, order) =>
    play.cards.map((card, index) => ({ play, card, index, depth: plays.length - 1 - order })),
  );

  const draw = ({ play, card, index, depth }: (typeof cards)[number]) => {
    const place = view.place(play.seat);
    const lying = table.king
      ? inTrick(frame, place)
      : inPile(frame, place, depth, index, play.cards.length);
    const spot = leaving && taken ? atSeat(frame, view.place(taken.seat)) : lying;
    const from =
      (play.seat === table.you?.seat && view.handSpots.get(card)) || atSeat(frame, place);
    const beaten = !table.king && depth > 0;
    const winning = taken?.seat === play.seat && !beaten;
    const label = t("table.played", { name: view.name(play.seat), cards: cardNames(t, card) });
    return html`<div class=${classMap({ card: true, beaten, winning, leaving: !!leaving })}
      .style="transform:${transform(frame, spot)};--from:${transform(frame, from)}" role="img"
      data-card=${card} aria-label=${label} aria-hidden=${beaten}>
      ${guard([plain], () => face(card, plain))}
    </div>`;
  };

  return html`<div class="centre">${repeat(cards, ({ card }) => card, draw)}</div>
    ${caption(view)}`;
}

function caption(view: View) {
  const { t, table, frame, scene, window } = view;
  const { taken, plays } = scene;
  const top = table.sasakki && plays.at(-1);
  const below = table.king ? 1.3 : top ? 0.56 : -0.2;
  const what = top && combinationName(t, top.combination);
  const who = taken ? t("table.takes", { name: view.nameInText(taken.seat) }) : "";
  if (scene.leaving) return nothing;
  return html`<div class="captions" .style="top:${frame.centre.y + frame.played * below}px">
    ${
      top || taken
        ? html`<p class="caption ${taken ? "taken" : ""} ${top ? "" : "trick"}">
            ${what ? html`<b>${what}</b>` : nothing}
            <bdi>${who || (top && view.name(top.seat))}</bdi>
            ${taken?.points ? html`<b>${signed(taken.points)}</b>` : nothing}
          </p>`
        : nothing
    }
    ${
      window
        ? html`<p class="caption window">
            ${windowCountdown(view)}
            ${t(window.forReveal ? "prompt.revealWindow" : "prompt.interruptWindow")}
          </p>`
        : nothing
    }
  </div>`;
}

/** The cards that the other seats hold. */
export function backs({ table, frame, place }: View, seats: number[]) {
  if (frame.size === "watch") return nothing;
  const from = transform(frame, inPack(frame));
  return seats.map((seat) => {
    const count = table.seats[seat]?.cardCount ?? 0;
    return Array.from({ length: count }, (_, index) => {
      const at = transform(frame, inFan(frame, place(seat), index, count));
      return html`<div class="card back"
        .style="transform:${at};--from:${from};--order:${index}"></div>`;
    });
  });
}

/** The latest trick or pile that was won, which stays in a corner until the next. */
export function lastTaken({ t, table: { king, sasakki }, scene, name }: View) {
  const last = king?.lastTrick ?? sasakki?.lastPile;
  if (!last || scene.taken || scene.ahead) return nothing;
  return html`<p class="last">
    <span class="quiet">${t(king ? "table.lastTrick" : "table.lastPile")}</span>
    ${smallCards(last.cards, cardNames(t, ...last.cards))}
    <bdi>${name("winner" in last ? last.winner : last.seat)}</bdi>
  </p>`;
}
