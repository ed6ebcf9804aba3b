import { html, nothing } from "lit";
import { icon } from "../../art/icons.js";
import { botLevel, cardNames, signed } from "../../text/words.js";
import { interruptFor } from "../play/moves.js";
import type { View } from "../view.js";
import { chips } from "./chips.js";
import { turnCountdown, windowCountdown } from "./parts.js";

const PLACES = ["bottom", "right", "top", "left"];

export function seat(view: View, number: number) {
  const { t, table, frame, toAct, inPlay } = view;
  const { cardCount = 0 } = table.seats[number] ?? {};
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
      ${presence(view, number)}
      ${passed ? html`<span class="bubble">${t("move.PASS")}</span>` : nothing}
    </div>
    <div class="about">
      ${plate(view, number)}
      <p class="chips">${chips(view, number)}</p>
    </div>
  </div>`;
}

/** A desktop may have no menu, so there the player's own plate is the way to change their name. */
function plate({ t, table, frame, may, name, open }: View, number: number) {
  const score = signed(table.seats[number]?.score ?? 0);
  const content = html`<bdi>${name(number)}</bdi>
    <span class="quiet">${table.dealNumber ? t("seat.total", { score }) : ""}</span>`;
  if (!may.rename || number !== table.you?.seat || frame.size !== "wide") {
    return html`<p class="plate">${content}</p>`;
  }
  return html`<button class="plate" title=${t("action.rename")} @click=${() => open("rename")}>
    ${content}${icon("pencil")}<span class="unseen">${t("action.rename")}</span>
  </button>`;
}

/** Whoever is looking at the table is connected, and an ended table no longer keeps track. */
function presence({ t, table }: View, number: number) {
  const connected = table.seats[number]?.connected;
  if (connected === undefined || number === table.you?.seat || table.result) return nothing;
  const label = t(connected ? "seat.connected" : "seat.disconnected");
  return html`<span class="presence ${connected ? "" : "absent"}" role="img" aria-label=${label}
    title=${label}>${connected ? nothing : icon("close")}</span>`;
}

export function portrait({ t, table, name }: View, number: number) {
  const { bot, playerId, reservedFor } = table.seats[number] ?? {};
  if (bot) {
    const level = botLevel(t, bot);
    return html`<span class="avatar hue-${number}" role="img" aria-label=${level} title=${level}>
      ${icon("bot")}
    </span>`;
  }
  if (reservedFor) {
    return html`<span class="avatar open" role="img" aria-label=${t("seat.reserved")}
      title=${t("seat.reserved")}>${icon("hourglass")}</span>`;
  }
  if (!playerId) return html`<span class="avatar open">${icon("plus")}</span>`;
  const initial = name(number).match(/[\p{L}\p{N}]/u)?.[0] ?? "•";
  return html`<span class="avatar hue-${number}" aria-hidden="true">
    ${initial.toLocaleUpperCase(t.language)}
  </span>`;
}

const turnRing = (view: View) => turnCountdown(view) ?? html`<span class="thinking"></span>`;

function avatar(view: View, number: number) {
  return html`${portrait(view, number)}${view.toAct === number ? turnRing(view) : nothing}`;
}

/** The player's own avatar, while one tap on it would interrupt. */
function interruptButton(view: View) {
  const { t, controls, moves } = view;
  const move = interruptFor(moves, controls.selected);
  if (!controls.canMake(move)) return undefined;
  return html`<button class="avatar lit" aria-keyshortcuts="I" @click=${() => controls.interrupt()}
      aria-label="${t("move.INTERRUPT")}: ${cardNames(t, ...move.cards)}">${icon("bolt")}</button>
    ${view.isMyTurn ? turnRing(view) : windowCountdown(view)}`;
}
