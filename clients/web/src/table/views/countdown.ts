import { css, html, LitElement } from "lit";
import { define } from "../../define.js";
import type { Translate } from "../../text/translate.js";
import { clamp } from "../layout/frame.js";

const TICK_MS = 200;
const URGENT_MS = 5000;
const UNITS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

/** A ring that empties as time runs out, with the seconds left. It ticks apart from the table. */
class Countdown extends LitElement {
  static override properties = { end: {}, length: {}, now: {}, t: {} };
  static override styles = css`
    svg {
      position: absolute;
      inset: 0;
      rotate: -90deg;
      fill: none;
      stroke-width: 8;
    }
    .left {
      stroke: var(--accent);
    }
    .left.urgent {
      stroke: #ff7a66;
    }
    @media (prefers-reduced-motion: no-preference) {
      .left {
        transition: stroke-dashoffset 0.2s linear;
      }
    }
  `;

  end = 0;
  length = 1;
  now = Date.now;
  t: Translate | undefined;
  #timer: number | undefined;

  override connectedCallback(): void {
    super.connectedCallback();
    this.#timer = setInterval(() => this.requestUpdate(), TICK_MS);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    clearInterval(this.#timer);
  }

  override render() {
    const left = clamp(0, this.end - this.now(), this.length);
    const seconds = Math.ceil(left / 1000);
    const urgent = left < Math.min(URGENT_MS, this.length / 3);
    return html`
      <svg viewBox="0 0 100 100" aria-hidden="true">
        <circle cx="50" cy="50" r="46" stroke="#000a" />
        <circle class="left ${urgent ? "urgent" : ""}" cx="50" cy="50" r="46" pathLength="1"
          stroke-dasharray="1" stroke-dashoffset=${1 - left / (this.length || 1)} />
      </svg>
      <span part="seconds" role="timer" aria-label=${this.t?.("table.seconds", { n: seconds }) ?? ""}>
        ${figure(seconds, this.t?.language)}
      </span>`;
  }
}

/** A turn can last for days, and the ring has room for three digits. */
function figure(seconds: number, language: string | undefined): string {
  if (seconds < 1000) return `${seconds}`;
  const [unit, length] = UNITS.find(([, each]) => seconds >= 2 * each) ?? UNITS[2];
  const options = { style: "unit", unit, unitDisplay: "narrow" } as const;
  return Math.floor(seconds / length).toLocaleString(language, options);
}

define("cardtable-countdown", Countdown);
