import common from "./strings/common.json";
import errors from "./strings/errors.json";
import lobby from "./strings/lobby.json";
import replay from "./strings/replay.json";
import rules from "./strings/rules.json";
import table from "./strings/table.json";

const strings = { ...common, ...errors, ...rules, ...table, ...lobby, ...replay };

export const LANGUAGES = { en: "English", tr: "Türkçe", ko: "한국어" };
export type Language = keyof typeof LANGUAGES;
export type Key = keyof typeof strings;

export interface Translate {
  (key: Key, values?: Record<string, string | number>): string;
  /** For a key made from what the server sent, which a newer server may have added to. */
  find(key: string): string | undefined;
  language: Language;
}

/** The first of these language tags that the strings have, or English. */
export function languageOf(...tags: (string | null | undefined)[]): Language {
  const codes = tags.map((tag) => tag?.toLowerCase().split("-")[0] ?? "");
  return codes.find((code): code is Language => Object.hasOwn(LANGUAGES, code)) ?? "en";
}

export function translator(language: Language): Translate {
  const find = (key: string) =>
    Object.hasOwn(strings, key) ? strings[key as Key][language] : undefined;
  const translate = (key: Key, values: Record<string, string | number> = {}) =>
    strings[key][language].replace(/\{(\w+)\}/g, (_, name) => String(values[name] ?? ""));
  return Object.assign(translate, { find, language });
}
