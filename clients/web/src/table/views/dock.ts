import { MoveKind } from "@cardtable/client";
import { html, nothing } from "lit";
import { type Icon, icon } from "../../art/icons.js";
import { findMove } from "../play/moves.js";
import type { View } from "../view.js";
import { menuButton, setAutopilot } from "./bar.js";
import { button, roundButton } from "./parts.js";
import { seat } from "./seat.js";

/** The player's own seat, what is expected of them, and the buttons to do it with. */
export function dock(view: View) {
  const { t, table, frame, moves, controls, inPlay } = view;
  const [text, picture] = prompt(view);
  const hints = inPlay && table.you && !table.managed && frame.size !== "watch";
  const noHint = !moves.length || !!controls.pending;
  return html`<div class="dock ${moves.length ? "asked" : ""} ${inPlay ? "" : "idle"}">
    ${seat(view, table.you?.seat ?? 0)}
    <p class="prompt">${picture && icon(picture)}${text && html`<span class="said">${text}</span>`}</p>
    <div class="actions">
      ${inPlay ? actions(view) : nothing}
      ${hints ? roundButton("hint", t("action.hint"), () => controls.askForHint(), noHint) : nothing}
    </div>
    ${frame.size === "watch" ? menuButton(view) : nothing}
  </div>`;
}

const onAutopilot = ({ table }: View) => !!table.you && !!table.seats[table.you.seat]?.autopilot;

function prompt(view: View): [text: string, picture?: Icon] {
  const { t, table, moves, controls, toAct, window, frame } = view;
  const brief = frame.size === "watch";
  const choosing = table.king && !table.king.contract;
  const name = toAct === undefined ? "" : view.nameInText(toAct);
  const theirs = name && t(choosing && !brief ? "prompt.choosing" : "prompt.turnOf", { name });
  if (!table.you) return [[t("table.watching"), theirs].filter(Boolean).join(" · "), "eye"];
  if (controls.pending && window) {
    const why = window.forReveal ? "prompt.heldForReveal" : "prompt.heldForInterrupt";
    return [t(brief ? "prompt.held" : why), "hourglass"];
  }
  if (findMove(moves, MoveKind.INTERRUPT))
    return [t(brief ? "move.INTERRUPT" : "prompt.interrupt")];
  if (!view.inPlay) return [""];
  if (onAutopilot(view)) return [t("prompt.autopilot"), "autopilot"];
  if (findMove(moves, MoveKind.REVEAL) && !view.isMyTurn) return [t("prompt.reveal")];
  if (!view.isMyTurn) return [theirs];
  if (choosing) return [t("prompt.choose")];
  return [
    t(table.sasakki?.mustLead || table.king?.trick.length === 0 ? "prompt.lead" : "prompt.turn"),
  ];
}

function actions(view: View) {
  const { t, table, moves, controls, frame } = view;
  if (onAutopilot(view)) {
    return button(t("action.takeOver"), () => setAutopilot(view, false), "primary");
  }
  const claim = findMove(moves, MoveKind.CLAIM_REDEAL);
  if (controls.canMake(claim)) return button(t("move.CLAIM_REDEAL"), () => controls.make(claim));
  if (!table.sasakki || !table.you?.hand.length) return nothing;
  const { selected, pending } = controls;
  const reveal = findMove(moves, MoveKind.REVEAL);
  const pass = findMove(moves, MoveKind.PASS);
  const play = findMove(moves, MoveKind.PLAY, selected);
  const interrupt = play ? undefined : findMove(moves, MoveKind.INTERRUPT, selected);
  const ready = controls.canMake(play ?? interrupt);
  const revealButton = button(t("move.REVEAL"), () => controls.make(reveal), "reveal");
  // A watch has room for the prompt or the buttons, not both.
  if (frame.size === "watch" && (pending || !view.isMyTurn)) {
    return controls.canMake(reveal) ? revealButton : nothing;
  }
  const passLook = controls.hint?.kind === MoveKind.PASS ? "primary" : "";
  return html`
    ${
      controls.canMake(reveal)
        ? revealButton
        : button(t("move.PASS"), () => controls.pass(), passLook, !controls.canMake(pass))
    }
    <button class="button ${ready ? "primary" : ""}" aria-disabled=${!ready}
      @click=${() => controls.play()}>${t(interrupt ? "move.INTERRUPT" : "move.PLAY")}</button>`;
}
