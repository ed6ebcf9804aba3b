import { Bot, Game, KingRulesSchema, SasakkiRulesSchema } from "@cardtable/client";
import type { HouseRules, Wishes } from "./opening.js";

export const LEVELS = Object.values(Bot).filter((level): level is Bot => Number(level) > 0);
export const CLOCKS = [0, 15, 30, 60];
export const KING_TRICKS = [0, 10, 11, 12, 13];

/** Sets of house rules that can be chosen at once. The Turkish one is that of docs/king.md. */
export const PRESETS: Record<string, HouseRules> = {
  standard: {},
  turkish: {
    mustDiscardHearts: true,
    noKingHeartsBreak: true,
    kingFallsUnderAce: true,
    mustRaiseTrump: true,
    trumpsMustBreak: true,
    shortMatch: true,
    makeKingTricks: 11,
    positiveScoresWin: true,
    redealWithoutHonours: true,
    redealBareHeart: true,
    redealSplitQueens: true,
  },
};

export function presetOf(rules: HouseRules): string | undefined {
  const describe = (them: HouseRules) => `${Object.entries(them).sort()}`;
  return Object.entries(PRESETS).find(([, it]) => describe(it) === describe(rules))?.[0];
}

/** The house rules that are either on or off. */
export function switchesOf(game: Game): string[] {
  const { fields } = game === Game.KING ? KingRulesSchema : SasakkiRulesSchema;
  return fields.map(({ localName }) => localName).filter((name) => name !== "makeKingTricks");
}

export function dealCounts({ game, houseRules }: Wishes): number[] {
  if (game !== Game.KING) return [1, 2, 4, 8, 16];
  return houseRules.shortMatch ? [1, 4, 8, 12] : [1, 4, 8, 12, 20];
}

export const usualWishes = (game: Game): Wishes => ({
  game,
  dealCount: game === Game.KING ? 20 : 4,
  bot: Bot.STEADY,
  friends: 1,
  turnSeconds: 30,
  isPublic: false,
  houseRules: {},
});

/** A whole match stays a whole match, though the rules change how many deals that is. */
export function withRules(wishes: Wishes, rules: HouseRules): Wishes {
  const houseRules = Object.fromEntries(Object.entries(rules).filter(([, value]) => value));
  const changed = { ...wishes, houseRules };
  const whole = (them: Wishes) => Math.max(...dealCounts(them));
  return wishes.dealCount === whole(wishes) ? { ...changed, dealCount: whole(changed) } : changed;
}
