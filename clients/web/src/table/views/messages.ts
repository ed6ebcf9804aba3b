import type { CardTableError } from "@cardtable/client";
import { html, nothing } from "lit";
import { repeat } from "lit/directives/repeat.js";
import type { Translate } from "../../text/translate.js";
import { errorText } from "../../text/words.js";
import { type Frame, hasGapAbovePlay } from "../layout/frame.js";
import { ORIGINS_SETTING } from "../visit/origin.js";
import type { Visit } from "../visit/visit.js";
import { button, sentence, sheet } from "./parts.js";

/** What shows while there is no table to draw. */
export function connecting(t: Translate, failure: CardTableError | undefined, retry: () => void) {
  const origin = failure?.metadata.origin;
  const hint = origin && t("failure.origin", { origin, setting: ORIGINS_SETTING });
  const again = html`${hint ? html`<p class="quiet">${hint}</p>` : nothing}
    <div class="buttons">${button(t("action.retry"), retry, "primary")}</div>`;
  return html`<div class="bar"><div class="title"><slot name="corner"></slot></div></div>
    ${sheet("message", failure ? errorText(t, failure) : t("notice.connecting"), failure && again)}`;
}

export function notice(t: Translate, visit: Visit | undefined, frame: Frame) {
  const lost = visit?.session.state === "reconnecting" ? "notice.reconnecting" : undefined;
  const { text = "", warning = lost } = visit?.notice ?? {};
  const shown = text || (warning && t(warning));
  return html`<div class="notices ${hasGapAbovePlay(frame) ? "in-gap" : ""}" role="status">
    ${shown ? html`<p class="notice ${text ? "" : "lost"}">${sentence(shown)}</p>` : nothing}
  </div>`;
}

/** For screen readers. */
export function announcements(visit: Visit | undefined) {
  const said = visit?.lines ?? [];
  const chance = visit?.chance ? [{ id: -(said.at(-1)?.id ?? 0), text: visit.chance }] : [];
  return html`<div class="unseen" role="log" aria-relevant="additions">
    ${repeat(
      [...said, ...chance],
      ({ id }) => id,
      ({ text }) => html`<p>${text}</p>`,
    )}
  </div>`;
}
