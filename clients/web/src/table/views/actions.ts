import { type Move, MoveKind } from "@cardtable/client";
import { html, nothing } from "lit";
import { findMove, interruptFor } from "../play/moves.js";
import type { View } from "../view.js";
import { button, callButton } from "./parts.js";
import { rejoinButton, resumeButton } from "./returning.js";

export const onAutopilot = ({ table }: View) =>
  !!table.you && !!table.seats[table.you.seat]?.autopilot;

/** The dock's buttons during a deal. */
export function actions(view: View) {
  const { t, table, moves, controls } = view;
  if (table.paused || !table.you) return resumeButton(view) ?? rejoinButton(view) ?? nothing;
  if (onAutopilot(view)) {
    return callButton(view, "autopilot", t("action.takeOver"), "primary", (player) =>
      player.setAutopilot(table, false),
    );
  }
  const claim = findMove(moves, MoveKind.CLAIM_REDEAL);
  if (controls.canMake(claim)) return moveButton(view, t("move.CLAIM_REDEAL"), claim);
  return table.sasakki && table.you.hand.length ? sasakkiButtons(view) : nothing;
}

function sasakkiButtons(view: View) {
  const { t, moves, controls, frame } = view;
  const { selected, pending } = controls;
  const reveal = findMove(moves, MoveKind.REVEAL);
  const isChoosing = view.isMyTurn && !pending;
  const play = isChoosing ? findMove(moves, MoveKind.PLAY, selected) : undefined;
  // In turn, a selection that is on its way to being a play must not interrupt.
  const interrupt =
    isChoosing && selected.length
      ? findMove(moves, MoveKind.INTERRUPT, selected)
      : interruptFor(moves, selected);
  const interrupts = !play && controls.canMake(interrupt);
  const first = controls.canMake(reveal)
    ? moveButton(view, t("move.REVEAL"), reveal, "reveal")
    : moveButton(view, t("move.PASS"), findMove(moves, MoveKind.PASS));
  const second = html`<button class="button ${play || interrupts ? "primary" : ""}"
    aria-disabled=${!interrupts && !(isChoosing && selected.length)}
    @click=${() => (interrupts ? controls.make(interrupt) : controls.play())}>
    ${t(interrupts ? "move.INTERRUPT" : "move.PLAY")}
  </button>`;
  // A watch has room for the prompt or the buttons, not both.
  if (frame.size === "watch" && !isChoosing) {
    return interrupts ? second : controls.canMake(reveal) ? first : nothing;
  }
  return html`${first}${second}`;
}

function moveButton({ controls }: View, label: string, move: Move | undefined, look = "") {
  const hinted = move && controls.hint?.kind === move.kind;
  const act = () => controls.make(move);
  return button(label, act, hinted ? "primary hinted" : look, !controls.canMake(move));
}
