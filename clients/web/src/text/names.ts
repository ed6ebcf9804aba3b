/** These act on whatever follows the name: line breaks, direction overrides and isolates. */
const FAR_REACHING = /[\p{Cc}\u2028-\u202e\u2066-\u206f\ufff9-\ufffb]/gu;
/** Spaces, joiners, marks with no letter to sit on, and symbols that are drawn as nothing. */
const BLANK = /^[\p{Z}\p{Cf}\p{M}\p{DI}\u2800\ufffc\u{13441}\u{13442}\u{1d159}]*$/u;

/**
 * A person's name as it can be shown, or "" if nothing of it would be seen. The server cleans the
 * names that it is given, but a table that an earlier release stored keeps its names as they were.
 */
export function safeName(name: string): string {
  const shown = name.replace(FAR_REACHING, "").trim();
  return BLANK.test(shown) ? "" : shown;
}

/** Text within a sentence, isolated so that its direction of writing cannot turn the rest. */
export const isolated = (text: string) => `\u2068${text}\u2069`;
