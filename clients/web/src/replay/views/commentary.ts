import { Actor, MoveKind, type ReplayStep, VoidCause } from "@cardtable/client";
import { html, nothing } from "lit";
import { face } from "../../art/card.js";
import { icon } from "../../art/icons.js";
import type { Key } from "../../text/translate.js";
import { cardNames, contractName, moveName, nameInText } from "../../text/words.js";
import { differs } from "../position.js";
import type { View } from "../view.js";

/** What has just happened, in words, and what the strong bot would have done instead. */
export function commentary(view: View) {
  const { step } = view.position;
  const sentences = [step ? moved(view, step) : opening(view), taken(view), ending(view)];
  // While it plays by itself, a screen reader could not keep up.
  return html`<div class="commentary" role="status"
    aria-live=${view.playback.isPlaying ? "off" : "polite"}>
    <p class="said">${sentences.filter(Boolean).join(" ")}</p>
    ${step && differs(step) ? suggestion(view, step) : nothing}
  </div>`;
}

function opening({ t, table, playback }: View): string {
  return t("replay.dealt", { name: nameInText(t, table, playback.replay.firstSeat) });
}

function moved({ t, table }: View, { moved }: ReplayStep): string {
  const key = `said.${MoveKind[moved?.move?.kind ?? 0]}`;
  if (!moved?.move || !t.find(key)) return "";
  const { seat, move, actor } = moved;
  const said = t(key as Key, {
    name: nameInText(t, table, seat),
    cards: cardNames(t, ...move.cards),
    contract: contractName(t, move),
  });
  if (actor === Actor.CLOCK) return `${said} ${t("replay.byClock")}`;
  return actor === Actor.BOT && !table.seats[seat]?.bot ? `${said} ${t("replay.byBot")}` : said;
}

function taken({ t, table, position: { winner } }: View): string {
  return winner === undefined ? "" : `${t("table.takes", { name: nameInText(t, table, winner) })}.`;
}

function ending({ t, position, playback }: View): string {
  const { result, voided } = playback.replay;
  if (!position.isLast) return "";
  if (result) return `${t("result.deal", { n: result.dealNumber })}.`;
  if (!voided) return t("replay.ended");
  const why = t.find(`void.${VoidCause[voided.cause]}`) ?? "";
  return `${t("result.void", { n: voided.dealNumber })}. ${why}`;
}

function suggestion({ t }: View, { suggestion: move }: ReplayStep) {
  const words = move ? moveName(t, move) : t("replay.wait");
  return html`<p class="suggestion">
    ${icon("bot")}<span class="lead">${t("replay.suggestion")}</span>
    ${
      move?.cards.length
        ? html`<span class="small-cards" role="img" aria-label=${words}>
            ${move.cards.map((card) => face(card, true))}
          </span>`
        : html`<b>${words}</b>`
    }
  </p>`;
}
