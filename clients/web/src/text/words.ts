import {
  Bot,
  CardTableError,
  Combination,
  Contract,
  Game,
  type Move,
  MoveKind,
  Suit,
  type Table,
} from "@cardtable/client";
import { rankOf, suitOf } from "../art/glyphs.js";
import { isolated, safeName } from "./names.js";
import type { Translate } from "./translate.js";

interface Declared {
  contract?: Contract;
  trumpSuit?: Suit;
}

export const suitLetter = (suit: Suit | undefined) => (suit ? (Suit[suit]?.[0] ?? "") : "");
export const gameName = (t: Translate, game: Game) => t.find(`game.${Game[game]}`) ?? "";
export const botLevel = (t: Translate, bot: Bot) => t.find(`bot.${Bot[bot]}`) ?? t("bot");
export const placeName = (t: Translate, place: number) => t.find(`place.${place}`) ?? `${place}`;

export function combinationName(t: Translate, combination: Combination | undefined): string {
  return t.find(`combination.${Combination[combination ?? 0]}`) ?? "";
}

export function contractName(t: Translate, { contract, trumpSuit }: Declared): string {
  return (
    t.find(`trumps.${suitLetter(trumpSuit)}`) ?? t.find(`contract.${Contract[contract ?? 0]}`) ?? ""
  );
}

export function cardNames(t: Translate, ...cards: string[]): string {
  const name = (card: string) =>
    t("card", {
      rank: t.find(`rank.${rankOf(card)}`) ?? rankOf(card),
      suit: t.find(`suit.${suitOf(card)}`) ?? "",
    });
  return cards.map(name).join(", ");
}

export function moveName(t: Translate, move: Move): string {
  if (move.kind === MoveKind.DECLARE_CONTRACT) return contractName(t, move);
  const kind = t.find(`move.${MoveKind[move.kind]}`) ?? "";
  return move.cards.length ? `${kind} (${cardNames(t, ...move.cards)})` : kind;
}

export function seatName(t: Translate, table: Table, number: number): string {
  const seat = table.seats[number];
  if (!seat?.playerId && !seat?.bot && !seat?.reservedFor) return t("seat.open");
  return safeName(seat.displayName) || t(seat.bot ? "seat.bot" : "seat.player", { n: number + 1 });
}

export const nameInText = (t: Translate, table: Table, number: number) =>
  isolated(seatName(t, table, number));

export const listOf = (t: Translate, items: string[]) =>
  new Intl.ListFormat(t.language).format(items);

export const signed = (score: number) => (score > 0 ? `+${score}` : `${score}`.replace("-", "−"));

export function errorText(t: Translate, error: unknown): string {
  const reason = error instanceof CardTableError ? error.reason : "INTERNAL";
  return t.find(`error.${reason}`) ?? t("error.other", { reason });
}

/** The names of the house rules in a `KingRules` or a `SasakkiRules`, each with its value. */
export function houseRules(rules: object | undefined): [name: string, value: boolean | number][] {
  return Object.entries(rules ?? {}).filter(([name]) => !name.startsWith("$"));
}
