import { MoveKind } from "@cardtable/client";
import { html, nothing } from "lit";
import { type Icon, icon } from "../../art/icons.js";
import { findMove } from "../play/moves.js";
import type { View } from "../view.js";
import { actions, onAutopilot } from "./actions.js";
import { menuButton } from "./bar.js";
import { roundButton, sentence } from "./parts.js";
import { seat } from "./seat.js";

/** The player's own seat, what is expected of them, and the buttons to do it with. */
export function dock(view: View) {
  const { t, table, frame, moves, controls, inPlay } = view;
  const [text, picture] = prompt(view);
  const hints = inPlay && table.you && !table.managed && frame.size !== "watch";
  const noHint = !moves.length || !!controls.pending;
  return html`<div class="dock ${moves.length || table.paused ? "asked" : ""} ${inPlay ? "" : "idle"}">
    ${seat(view, view.home)}
    <p class="prompt">${picture && icon(picture)}${text && html`<span class="said">${sentence(text)}</span>`}</p>
    <div class="actions">
      ${inPlay ? actions(view) : nothing}
      ${hints ? roundButton("hint", t("action.hint"), () => controls.askForHint(), noHint) : nothing}
    </div>
    ${frame.size === "watch" ? menuButton(view) : nothing}
  </div>`;
}

function prompt(view: View): [text: string, picture?: Icon] {
  const { t, table, moves, controls, window, frame, isMyTurn } = view;
  const brief = frame.size === "watch";
  if (table.paused && view.inPlay) {
    return [t(view.may.pause || brief ? "prompt.paused" : "prompt.pausedByHost"), "pause"];
  }
  if (!table.you) {
    if (view.may.rejoin) return [view.inPlay ? t("prompt.left") : ""];
    return [[t("table.watching"), theirTurn(view)].filter(Boolean).join(" · "), "eye"];
  }
  if (controls.pending && window) {
    const why = window.forReveal ? "prompt.heldForReveal" : "prompt.heldForInterrupt";
    return [t(brief ? "prompt.held" : why), "hourglass"];
  }
  if (findMove(moves, MoveKind.INTERRUPT)) {
    return [t(isMyTurn ? "prompt.turnOrInterrupt" : "prompt.interrupt")];
  }
  if (!view.inPlay) return [""];
  if (onAutopilot(view)) return [t("prompt.autopilot"), "autopilot"];
  if (!isMyTurn) return [findMove(moves, MoveKind.REVEAL) ? t("prompt.reveal") : theirTurn(view)];
  if (table.king && !table.king.contract) return [t("prompt.choose")];
  const leads = table.sasakki?.mustLead || table.king?.trick.length === 0;
  return [t(leads ? "prompt.lead" : "prompt.turn")];
}

function theirTurn({ t, table, toAct, frame, nameInText }: View): string {
  if (toAct === undefined) return "";
  const name = nameInText(toAct);
  if (frame.size === "watch") return t("prompt.turnOf", { name });
  if (table.seats[toAct]?.connected === false) return t("prompt.turnOfAbsent", { name });
  return t(table.king && !table.king.contract ? "prompt.choosing" : "prompt.turnOf", { name });
}
