import type { CardTableError } from "@cardtable/client";
import { html, nothing } from "lit";
import { repeat } from "lit/directives/repeat.js";
import type { Translate } from "../../text/translate.js";
import { errorText } from "../../text/words.js";
import type { Visit } from "../visit/visit.js";
import { button, sheet } from "./parts.js";

/** What shows while there is no table to draw. */
export function connecting(t: Translate, failure: CardTableError | undefined, retry: () => void) {
  const again = html`<div class="buttons">${button(t("action.retry"), retry, "primary")}</div>`;
  return html`<div class="bar"><div class="title"><slot name="corner"></slot></div></div>
    ${sheet("message", failure ? errorText(t, failure) : t("notice.connecting"), failure && again)}`;
}

export function notice(t: Translate, visit: Visit | undefined) {
  const lost = visit?.session.state === "reconnecting";
  const text = lost ? t("notice.reconnecting") : visit?.notice.text;
  return html`<div class="notices" role="status">
    ${text ? html`<p class="notice ${lost ? "lost" : ""}">${text}</p>` : nothing}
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
