import { Game, MoveKind } from "@cardtable/client";
import { html, nothing } from "lit";
import { classMap } from "lit/directives/class-map.js";
import { guard } from "lit/directives/guard.js";
import { repeat } from "lit/directives/repeat.js";
import { face } from "../../art/card.js";
import { icon } from "../../art/icons.js";
import { cardNames } from "../../text/words.js";
import { inHand, inPack, transform } from "../layout/spots.js";
import { findMove, interruptFor } from "../play/moves.js";
import type { View } from "../view.js";

export function hand(view: View) {
  const { t, table, frame, moves, controls } = view;
  if (!table.you) return watchedHand(view);
  const cards = table.you.hand;
  const selects = table.game !== Game.KING;
  const playing = !!(findMove(moves, MoveKind.PLAY) ?? findMove(moves, MoveKind.PASS));
  const usable = new Set(moves.flatMap((move) => move.cards));
  const interrupt = interruptFor(moves, controls.selected);
  const cursor = cards.includes(controls.cursor)
    ? controls.cursor
    : (cards.find((card) => usable.has(card)) ?? cards[0]);
  const plain = frame.size === "watch";

  const draw = (card: string, index: number) => {
    const spot = inHand(frame, index, cards.length);
    view.handSpots.set(card, spot);
    const selected = controls.selected.includes(card);
    const held = !!controls.pending?.cards.includes(card);
    const hinted = !!controls.hint?.cards.includes(card);
    const lit = !!interrupt?.cards.includes(card);
    const dimmed = playing && !usable.has(card);
    const mark = held ? "hourglass" : hinted ? "hint" : lit && "bolt";
    const style = `transform:${transform(frame, spot)};--from:${transform(frame, inPack(frame))}`;
    const rest = () => {
      controls.cursor = card;
      view.visit.host.requestUpdate();
    };
    return html`<button class=${classMap({ card: true, selected, held, hinted, lit, dimmed })}
      .style="${style};--order:${index}" data-card=${card} aria-label=${cardNames(t, card)}
      aria-pressed=${selects ? selected : nothing}
      aria-disabled=${selects ? nothing : !usable.has(card)} tabindex=${card === cursor ? 0 : -1}
      @focus=${rest} @click=${() => controls.tap(card)}>
      <span class="lift">
        ${guard([plain], () => face(card, plain))}
        ${mark ? html`<span class="mark">${icon(mark)}</span>` : nothing}
      </span>
    </button>`;
  };

  return html`<div class="hand" role="toolbar" aria-label=${t("table.hand")}>
    ${repeat(cards, (card) => card, draw)}
  </div>`;
}

/** A spectator sees the bottom seat's cards from behind. */
function watchedHand({ table, frame, home }: View) {
  const count = table.seats[home]?.cardCount ?? 0;
  return Array.from({ length: count }, (_, index) => {
    const at = transform(frame, inHand(frame, index, count));
    return html`<div class="card back" .style="transform:${at}"></div>`;
  });
}
