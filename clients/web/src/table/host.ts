import type { Translate } from "../text/translate.js";

/** The element that shows a table, as its parts see it. */
export interface Host extends HTMLElement {
  readonly t: Translate;
  requestUpdate(): void;
}
