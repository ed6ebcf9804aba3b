import { html } from "lit";

const RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18Z";

/** Strokes in a box of 24 by 24. */
const ICONS = {
  autopilot: `${RING}M3.3 10.5q8.7-3 17.4 0M12 14v7M6 10l6 4 6-4`,
  back: "M14 5l-7 7 7 7",
  bolt: "M13 2 5 13.5h6L10 22l9-12h-6.5Z",
  bot: "M7 8h10a3 3 0 0 1 3 3v5a3 3 0 0 1-3 3H7a3 3 0 0 1-3-3v-5a3 3 0 0 1 3-3ZM12 8V4.5M9 12.5v1.5M15 12.5v1.5",
  check: "M5 12.5l4.5 4.5L19 7.5",
  close: "M6 6l12 12M18 6 6 18",
  crown: "M5 18 3.5 7l5 4L12 5l3.5 6 5-4L19 18Z",
  eye: "M2 12q10-14 20 0-10 14-20 0ZM12 9.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5Z",
  hint: "M9.5 17c0-3-3.5-4-3.5-8a6 6 0 0 1 12 0c0 4-3.5 5-3.5 8ZM10 21h4",
  hourglass: "M6 3h12M6 21h12M7.5 3c0 7 9 11 9 18M16.5 3c0 7-9 11-9 18",
  leave: "M10 4H5v16h5M15 8l4 4-4 4M19 12H9",
  link: "M10 14l4-4M8.5 11 6 13.5a3.2 3.2 0 0 0 4.5 4.5l2.5-2.5M15.5 13l2.5-2.5A3.2 3.2 0 0 0 13.5 6L11 8.5",
  menu: "M5 7h14M5 12h14M5 17h14",
  pause: "M9 6v12M15 6v12",
  pencil: "M4 20l1-4.5L16.5 4 20 7.5 8.5 19ZM14 6.5l3.5 3.5",
  plus: "M12 6v12M6 12h12",
  rules: `${RING}M9.3 9.5c0-3.3 5.4-3.3 5.4 0 0 2-2.7 1.8-2.7 4M12 17h0`,
  scores: "M5 3.5h14v17H5ZM5 9h14M12 9v11.5M5 14.7h14",
  trophy: "M7 4h10v5a5 5 0 0 1-10 0ZM7 6H3.5q0 5 4 5M17 6h3.5q0 5-4 5M12 14v6M8 20h8",
};

export type Icon = keyof typeof ICONS;

export function icon(name: Icon) {
  return html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
    <path d=${ICONS[name]} />
  </svg>`;
}
