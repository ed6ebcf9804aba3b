import { html } from "lit";
import { live } from "lit/directives/live.js";
import { icon } from "../../art/icons.js";
import { replayIcon } from "../icons.js";
import type { View } from "../view.js";

type Name = "first" | "previous" | "play" | "pause" | "next" | "last" | "difference";

export function controls({ t, playback }: View) {
  const { moves, length, differences, isPlaying } = playback;
  // A button with nothing to do is not `disabled`, since that would lose the keyboard's place.
  const button = (name: Name, keys: string, act: () => void, isIdle = false) => html`<button
    class="button round ${name} ${keys === "Space" ? "primary" : ""}"
    aria-label=${t(`replay.${name}`)} title=${t(`replay.${name}`)} aria-keyshortcuts=${keys}
    aria-disabled=${isIdle} @click=${act}>
    ${name === "difference" ? icon("bot") : replayIcon(name)}
  </button>`;
  const goTo = (name: Name, keys: string, to: number) =>
    button(name, keys, () => playback.goTo(to), to === moves || to < 0 || to > length);
  const scrub = ({ target }: Event) => playback.goTo((target as HTMLInputElement).valueAsNumber);
  const mark = (at: number) => html`<i .style="left:${(100 * at) / length}%"></i>`;
  return html`<div class="controls">
    <div class="buttons">
      ${goTo("first", "Home", 0)}${goTo("previous", "ArrowLeft", moves - 1)}
      ${button(isPlaying ? "pause" : "play", "Space", () => playback.playOrPause(), !length)}
      ${goTo("next", "ArrowRight", moves + 1)}${goTo("last", "End", length)}
      ${button("difference", "D", () => playback.nextDifference(), !differences.length)}
    </div>
    <div class="track">
      <div class="marks" aria-hidden="true">${differences.map(mark)}</div>
      <input type="range" max=${length} .value=${live(`${moves}`)} @input=${scrub}
        aria-label=${t("replay.position")}
        aria-valuetext=${t("replay.step", { n: moves, count: length })} />
    </div>
    <span class="count quiet" aria-hidden="true">${moves} / ${length}</span>
  </div>`;
}
