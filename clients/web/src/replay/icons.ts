import { html } from "lit";

/** Strokes in a box of 24 by 24, like those in art/icons.ts. */
const ICONS = {
  first: "M6 5v14M18 5l-8 7 8 7",
  previous: "M15 5l-8 7 8 7",
  play: "M8 4.5v15L20 12Z",
  pause: "M8 5v14M16 5v14",
  next: "M9 5l8 7-8 7",
  last: "M18 5v14M6 5l8 7-8 7",
  replay: "M4.5 8A8.5 8.5 0 1 1 3.5 13M4 3.5V8h4.5M10.5 9v6l5-3Z",
};

export function replayIcon(name: keyof typeof ICONS) {
  return html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
    <path d=${ICONS[name]} />
  </svg>`;
}
