import type { Controls } from "../play/controls.js";

const SHORTCUTS: Record<string, (controls: Controls) => void> = {
  h: (controls) => controls.askForHint(),
  i: (controls) => controls.interrupt(),
  p: (controls) => controls.pass(),
};

/** Under a Korean or Turkish layout, a letter's key works too. */
const shortcutOf = ({ key, code }: KeyboardEvent) =>
  SHORTCUTS[(/^[a-z]$/i.test(key) ? key : code.replace(/^Key/, "")).toLowerCase()];

export const isShortcut = (event: KeyboardEvent) => !!shortcutOf(event);
export const isArrow = ({ key }: KeyboardEvent) => key === "ArrowLeft" || key === "ArrowRight";

export function isTyping(event: KeyboardEvent): boolean {
  const [target] = event.composedPath();
  return target instanceof Element && target.matches("input, select, textarea");
}

/** The keys work wherever in the table the focus is. */
export function onKey(event: KeyboardEvent, root: ShadowRoot, controls: Controls): void {
  if (event.ctrlKey || event.metaKey || event.altKey || isTyping(event)) return;
  if (step(event, root) || enter(event, root, controls) || shortcut(event, controls)) {
    event.preventDefault();
  }
}

/** Along the buttons of a sheet, or else along the hand. */
function step(event: KeyboardEvent, root: ShadowRoot): boolean {
  const within = root.querySelector(".sheet") ?? root.querySelector(".hand");
  const row = [...(within?.querySelectorAll<HTMLElement>("button:enabled") ?? [])].filter(
    (button) => button.offsetParent,
  );
  const at = row.indexOf(root.activeElement as HTMLElement);
  const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
  if (to === undefined || (at < 0 && !isArrow(event))) return false;
  const next = at < 0 ? row.find(({ tabIndex }) => tabIndex === 0) : row.at(to % row.length);
  next?.focus();
  return !!next;
}

function enter({ key }: KeyboardEvent, root: ShadowRoot, controls: Controls): boolean {
  if (key !== "Enter") return false;
  // H and Enter can both be pressed before the hint has come.
  if (controls.comingHint) controls.comingHint.playIt = true;
  else if (controls.selected.length && root.activeElement?.matches(".card, .root")) controls.play();
  else return false;
  return true;
}

function shortcut(event: KeyboardEvent, controls: Controls): boolean {
  shortcutOf(event)?.(controls);
  return isShortcut(event);
}
