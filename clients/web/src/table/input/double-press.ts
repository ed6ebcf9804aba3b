import { html, nothing } from "lit";
import type { Host } from "../host.js";
import type { Point } from "../layout/frame.js";
import { isShortcut, isTyping } from "./keyboard.js";

/** What most systems allow a double click. */
const DOUBLE_MS = 500;

/**
 * Makes two quick presses count as one. The first may put something else under the finger, such as
 * the next card to lead, so what is guarded is the place or the key, and not the control.
 */
export class DoublePress {
  readonly #host: Host;
  #place: (Point & { isSelection: boolean }) | undefined;
  #key = "";
  #timer: number | undefined;

  constructor(host: Host) {
    this.#host = host;
  }

  onClick(event: MouseEvent): void {
    const isControl = (it: EventTarget) => it instanceof Element && it.matches("button");
    const control = (event.composedPath().find(isControl) ?? event.target) as Element;
    // A click that a key has made has no count, and no place.
    if (!event.detail || !control.matches("button, .shade")) return;
    const root = event.currentTarget as HTMLElement;
    const { left, top, width } = root.getBoundingClientRect();
    const zoom = width / root.offsetWidth || 1;
    this.#begin();
    this.#place = {
      x: (event.clientX - left) / zoom,
      y: (event.clientY - top) / zoom,
      isSelection: control.matches(".card[aria-pressed]"),
    };
  }

  /** True for the second press of a key that acts, or for one that is held down. */
  isRepeat(event: KeyboardEvent): boolean {
    const [target] = event.composedPath();
    const presses = event.key === " " && target instanceof HTMLButtonElement;
    const acts = presses || event.key === "Enter" || isShortcut(event);
    if (acts && !isTyping(event) && (event.repeat || event.key === this.#key)) return true;
    this.#begin();
    this.#key = event.key;
    return false;
  }

  /** It lies unseen over the place of the last press, and takes a second one. */
  shield() {
    if (!this.#place) return nothing;
    const { x, y, isSelection } = this.#place;
    return html`<div class="shield ${isSelection ? "small" : ""}" .style="left:${x}px;top:${y}px"
      @mousedown=${(event: Event) => event.preventDefault()}></div>`;
  }

  #begin(): void {
    this.#end();
    this.#timer = setTimeout(() => this.#end(), DOUBLE_MS);
    this.#host.requestUpdate();
  }

  #end(): void {
    clearTimeout(this.#timer);
    if (this.#place) this.#host.requestUpdate();
    this.#place = undefined;
    this.#key = "";
  }
}
