import type { Controls } from "../play/controls.js";

const SHORTCUTS: Record<string, (controls: Controls) => void> = {
  h: (controls) => controls.askForHint(),
  i: (controls) => controls.interrupt(),
  p: (controls) => controls.pass(),
};

/** Letters work anywhere in the table. Under a Korean or Turkish layout, so do their keys. */
export function onShortcut(event: KeyboardEvent, controls: Controls): void {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const latin = /^[a-z]$/i.test(event.key);
  const shortcut = SHORTCUTS[(latin ? event.key : event.code.replace(/^Key/, "")).toLowerCase()];
  if (!shortcut || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  shortcut(controls);
}

export function onHandKey(event: KeyboardEvent, controls: Controls): void {
  const cards = [...(event.currentTarget as HTMLElement).querySelectorAll("button")];
  const at = cards.indexOf(event.target as HTMLButtonElement);
  const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
  if (to !== undefined) cards.at(to % cards.length)?.focus();
  else if (event.key === "Enter" && controls.selected.length) controls.play();
  else return;
  event.preventDefault();
}

/** Keeps the keyboard's place when what had the focus is played, closed or disabled. */
export class FocusKeeper {
  #had = false;
  #opener: Element | null = null;
  /** The focus rests on the table itself only for want of anything better. */
  #parked = false;

  beforeDrawing(root: ShadowRoot): void {
    this.#had = root.activeElement !== null;
    if (!root.querySelector(".panel")) this.#opener = root.activeElement;
  }

  afterDrawing(root: ShadowRoot): void {
    if (!this.#had) return;
    const active = root.activeElement;
    const panel = root.querySelector<HTMLElement>(".panel");
    const lost = !active || active.matches(this.#parked ? ":disabled, .root" : ":disabled");
    if (panel ? panel.contains(active) : !lost) return;
    const opener = this.#opener?.matches(":enabled") && this.#opener.isConnected && this.#opener;
    const next = [".sheet", ".hand [tabindex='0']", ".root"].map((s) => root.querySelector(s));
    const target = panel || opener || next.find(Boolean);
    this.#parked = target === next.at(-1);
    (target as HTMLElement | undefined)?.focus({ preventScroll: true });
  }
}
