import { html, nothing } from "lit";
import { suitIcon } from "../../art/glyphs.js";
import { icon } from "../../art/icons.js";
import { botLevel, cardNames, placeName, signed } from "../../text/words.js";
import { interruptFor } from "../play/moves.js";
import type { View } from "../view.js";
import { turnCountdown, windowCountdown } from "./parts.js";

const PLACES = ["bottom", "right", "top", "left"];

export function seat(view: View, number: number) {
  const { t, table, frame, toAct, inPlay } = view;
  const { score = 0, cardCount = 0 } = table.seats[number] ?? {};
  const place = view.place(number);
  const { x, y } = frame.seats[place] ?? frame.centre;
  const isMe = number === table.you?.seat;
  const passed = inPlay && !view.scene.taken && table.sasakki?.passed.includes(number);
  return html`<div class="seat ${PLACES[place]} ${toAct === number ? "acting" : ""}" role="group"
    aria-label=${view.name(number) + (isMe ? ` (${t("seat.you")})` : "")}
    aria-current=${toAct === number} .style=${place ? `left:${x}px;top:${y}px` : ""}>
    <div class="portrait">
      ${(isMe && interruptButton(view)) || avatar(view, number)}
      ${
        inPlay && !isMe && cardCount
          ? html`<span class="count" role="img" aria-label=${t("seat.cards", { n: cardCount })}>
              ${cardCount}
            </span>`
          : nothing
      }
      ${passed ? html`<span class="bubble">${t("move.PASS")}</span>` : nothing}
    </div>
    <div class="about">
      <p class="plate">
        <bdi>${view.name(number)}</bdi>
        <span class="quiet">${table.dealNumber ? t("seat.total", { score: signed(score) }) : ""}</span>
      </p>
      <p class="chips">${chips(view, number)}</p>
    </div>
  </div>`;
}

export function portrait({ t, table, name }: View, number: number) {
  const { bot, playerId } = table.seats[number] ?? {};
  if (bot) {
    const level = botLevel(t, bot);
    return html`<span class="avatar hue-${number}" role="img" aria-label=${level} title=${level}>
      ${icon("bot")}
    </span>`;
  }
  if (!playerId) return html`<span class="avatar open">${icon("plus")}</span>`;
  const initial = name(number).match(/[\p{L}\p{N}]/u)?.[0] ?? "•";
  return html`<span class="avatar hue-${number}" aria-hidden="true">
    ${initial.toLocaleUpperCase(t.language)}
  </span>`;
}

function avatar(view: View, number: number) {
  const clock = turnCountdown(view) ?? html`<span class="thinking"></span>`;
  return html`${portrait(view, number)}${view.toAct === number ? clock : nothing}`;
}

/** The player's own avatar, while one tap on it would interrupt. */
function interruptButton(view: View) {
  const { t, controls, moves } = view;
  const move = interruptFor(moves, controls.selected);
  if (!controls.canMake(move)) return undefined;
  return html`<button class="avatar lit" aria-keyshortcuts="I" @click=${() => controls.interrupt()}
      aria-label="${t("move.INTERRUPT")}: ${cardNames(t, ...move.cards)}">${icon("bolt")}</button>
    ${windowCountdown(view)}`;
}

function chips(view: View, number: number) {
  const { t, table, inPlay } = view;
  const { autopilot, left } = table.seats[number] ?? {};
  const away = left ? t("seat.left") : autopilot && t("action.autopilot");
  return [
    inPlay && kingChips(view, number),
    sasakkiChips(view, number),
    away && badge("away", icon(left ? "leave" : "autopilot"), away),
  ].map((chip) => chip || nothing);
}

function kingChips({ t, table: { king } }: View, number: number) {
  if (!king) return nothing;
  const points = king.points[number] ?? 0;
  const tricks = t("seat.tricks", { n: king.tricksWon[number] ?? 0 });
  return [
    king.declarer === number ? badge("declarer", icon("crown"), t("seat.declarer")) : nothing,
    king.contract
      ? html`<span class="chip tricks">${tricks}</span>
          <span class="chip points ${points < 0 ? "loss" : points ? "gain" : ""}">
            ${signed(points)}<span class="word">${t("seat.points")}</span>
          </span>`
      : nothing,
  ];
}

function sasakkiChips({ t, table: { sasakki, dealResults, dealNumber } }: View, number: number) {
  if (!sasakki) return nothing;
  const { redSeats, multiplier, finishOrder } = sasakki;
  const place = finishOrder.indexOf(number) + 1;
  const allKnown = multiplier > 1 || redSeats.length > 1 || dealResults.length === dealNumber;
  const isRed = redSeats.includes(number);
  return [
    isRed || allKnown ? side(t, isRed) : nothing,
    place ? html`<span class="chip place">${placeName(t, place)}</span>` : nothing,
  ];
}

export function side(t: View["t"], isRed: boolean) {
  return html`<span class="chip side">
    ${suitIcon(isRed ? "H" : "S")}<span class="word">${t(isRed ? "seat.red" : "seat.black")}</span>
  </span>`;
}

function badge(kind: string, picture: unknown, label: string) {
  return html`<span class="chip ${kind}" role="img" aria-label=${label} title=${label}>
    ${picture}
  </span>`;
}
