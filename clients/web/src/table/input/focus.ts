import type { Move } from "@cardtable/client";

/** Keeps the keyboard's place when what had the focus is played, closed or disabled. */
export class FocusKeeper {
  #had = false;
  #opener: Element | null = null;
  /** The focus rests on the table itself only for want of anything better. */
  #parked = false;
  #hint: Move | undefined;

  beforeDrawing(root: ShadowRoot): void {
    this.#had = root.activeElement !== null;
    if (!root.querySelector(".panel")) this.#opener = root.activeElement;
  }

  /** A new hint takes the focus, so that Enter follows it. */
  afterDrawing(root: ShadowRoot, hint: Move | undefined): void {
    const hinted = hint !== this.#hint && root.querySelector(".hinted");
    this.#hint = hint;
    if (!this.#had) return;
    const active = root.activeElement;
    const panel = root.querySelector(".panel");
    const lost = !active || active.matches(this.#parked ? ":disabled, .root" : ":disabled");
    if (panel ? panel.contains(active) : !lost && !hinted) return;
    const opener = this.#opener?.matches(":enabled") && this.#opener.isConnected && this.#opener;
    const next = [".sheet", ".hand [tabindex='0']", ".root"].map((s) => root.querySelector(s));
    const target = panel?.querySelector("input") || panel || hinted || opener || next.find(Boolean);
    this.#parked = target === next.at(-1);
    (target as HTMLElement | undefined)?.focus({ preventScroll: true });
  }
}
