import { Combination, MoveKind, type Table } from "@cardtable/client";
import type { Translate } from "../../text/translate.js";
import { errorText } from "../../text/words.js";
import { reasonOf } from "../visit/notice.js";
import { findMove } from "./moves.js";

/** The server's refusal of a move, with what would do in its place. */
export function objection(t: Translate, { sasakki, you }: Table, error: unknown): string {
  const reason = reasonOf(error);
  if (reason === "NOT_A_COMBINATION") return t("advice.combine");
  if (reason !== "DOES_NOT_BEAT") return errorText(t, error);
  if (!findMove(you?.legalMoves ?? [], MoveKind.PLAY)) return t("advice.pass");
  const top = Combination[sasakki?.pile?.combination ?? 0];
  // Wherever the black pig can be beaten, the server has counted it as a pair.
  return t.find(`advice.${top === "BLACK_PIG" ? "PAIR" : top}`) ?? errorText(t, error);
}
