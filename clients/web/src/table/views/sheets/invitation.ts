import { html, nothing } from "lit";
import { icon } from "../../../art/icons.js";
import type { View } from "../../view.js";

/** The two ways to bring a friend: a code to read aloud, and a link to send. */
export function invitation({ t, table: { you, joinCode }, inviteUrl }: View) {
  if (!you) return nothing;
  const code = html`<p class="join-code">
    <span class="quiet">${t("waiting.code")}</span>
    <b translate="no">${joinCode?.replace(/.{4}(?=.)/g, "$& ")}</b>
  </p>`;
  const link = html`<input class="invitation" readonly aria-label=${t("waiting.link")}
    .value=${inviteUrl} />`;
  return html`${joinCode ? code : nothing}${inviteUrl ? link : nothing}`;
}

export function copyButton({ t, table, inviteUrl, visit }: View) {
  if (!table.you || !inviteUrl) return nothing;
  const copy = async ({ currentTarget }: Event) => {
    (currentTarget as HTMLElement).closest(".sheet")?.querySelector("input")?.select();
    try {
      await navigator.clipboard.writeText(inviteUrl);
      visit.notice.say("notice.copied");
    } catch {
      // Only a secure page has a clipboard.
      visit.notice.say("notice.copyYourself");
    }
  };
  return html`<button class="button primary" @click=${copy}>
    ${icon("link")}${t("action.invite")}
  </button>`;
}
