import { MoveKind, type Table, type TableEvent, VoidCause } from "@cardtable/client";
import type { Key, Translate } from "../../text/translate.js";
import {
  cardNames,
  contractName,
  listOf,
  nameInText,
  placeName,
  signed,
} from "../../text/words.js";
import { findMove } from "./moves.js";

/** An event in a sentence, or "" if it needs none. */
export function narrate(t: Translate, table: Table, { kind }: TableEvent): string {
  const nameOf = (seat: number) => nameInText(t, table, seat);
  const name = kind.value && "seat" in kind.value ? nameOf(kind.value.seat ?? 0) : "";
  switch (kind.case) {
    case "playerJoined":
      return t(kind.value.rejoined ? "said.autopilotOff" : "said.joined", { name });
    case "playerRenamed":
      return t("said.renamed", { n: kind.value.seat + 1, name });
    case "connectionChanged":
      if (kind.value.seat === table.you?.seat) return "";
      return t(kind.value.connected ? "said.connected" : "said.disconnected", { name });
    case "tablePaused":
      return t("error.TABLE_PAUSED");
    case "tableResumed":
      return t("said.resumed");
    case "playerLeft":
      return t("said.left", { n: kind.value.seat + 1 });
    case "autopilotChanged":
      return t(kind.value.enabled ? "said.autopilotOn" : "said.autopilotOff", { name });
    case "dealt":
      return t("table.deal", { n: kind.value.dealNumber, count: table.dealCount });
    case "moved": {
      const { move } = kind.value;
      const key = `said.${MoveKind[move?.kind ?? 0]}`;
      if (!move || !t.find(key)) return "";
      const cards = cardNames(t, ...move.cards);
      return t(key as Key, { name, cards, contract: contractName(t, move) });
    }
    case "sidesRevealed": {
      const { redSeats, multiplier } = kind.value;
      return t("said.sides", { names: listOf(t, redSeats.map(nameOf)), n: multiplier });
    }
    case "wentOut":
      return t("said.out", { name, place: placeName(t, kind.value.place) });
    case "pileWon":
      return t("said.pile", { name });
    case "trickWon":
      return t("said.trick", { name, points: signed(kind.value.points) });
    case "dealFinished": {
      const { dealNumber = 0, scores = [] } = kind.value.result ?? {};
      const each = scores.map((score, seat) => `${nameOf(seat)} ${signed(score)}`);
      return `${t("result.deal", { n: dealNumber })}: ${each.join(", ")}.`;
    }
    case "dealVoided":
      return `${t("result.void", { n: kind.value.dealNumber })}. ${whyVoid(t, kind.value.cause)}`;
    case "tableEnded":
      return verdict(t, table);
    default:
      return "";
  }
}

export const whyVoid = (t: Translate, cause: VoidCause) => t.find(`void.${VoidCause[cause]}`) ?? "";

/** Whether an event changes the deal in a way that the cards on the felt do not show. */
export function isNotable({ kind }: TableEvent, { you }: Table): boolean {
  if (kind.case === "playerJoined") return !!kind.value.rejoined && kind.value.seat !== you?.seat;
  const declared = kind.case === "moved" && kind.value.move?.kind === MoveKind.DECLARE_CONTRACT;
  return declared || kind.case === "sidesRevealed";
}

/** What the player can do now, if anything. */
export function narrateChance(t: Translate, { you, toAct, paused }: Table): string {
  const moves = you?.legalMoves ?? [];
  const interrupt = findMove(moves, MoveKind.INTERRUPT);
  return [
    interrupt && t("prompt.interruptKey", { cards: cardNames(t, ...interrupt.cards) }),
    findMove(moves, MoveKind.REVEAL) && `${t("prompt.reveal")}.`,
    you && toAct === you.seat && !paused && `${t("prompt.turn")}.`,
    findMove(moves, MoveKind.CLAIM_REDEAL) && `${t("prompt.claim")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function verdict(t: Translate, table: Table): string {
  const winners = table.result?.winners ?? [];
  const names = listOf(
    t,
    winners.map((seat) => nameInText(t, table, seat)),
  );
  if (!winners.length) return t("result.ended");
  if (winners.length > 1) return t("result.winners", { names });
  return winners[0] === table.you?.seat ? t("result.youWin") : t("result.winner", { names });
}
