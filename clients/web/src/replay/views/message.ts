import type { CardTableError } from "@cardtable/client";
import { html, nothing } from "lit";
import { ORIGINS_SETTING } from "../../table/visit/origin.js";
import type { Translate } from "../../text/translate.js";
import { errorText } from "../../text/words.js";
import type { Match } from "../match.js";

/** What shows while there is no deal to draw. */
export function message(
  t: Translate,
  match: Match | undefined,
  failure: CardTableError | undefined,
  retry: () => void,
) {
  const again = html`<button class="button primary" @click=${retry}>${t("action.retry")}</button>`;
  return html`<div class="felt">
    <div class="message">
      <p role="status">${failure ? explained(t, match, failure) : t("replay.loading")}</p>
      ${failure ? again : nothing}
    </div>
  </div>`;
}

function explained(t: Translate, match: Match | undefined, failure: CardTableError): string {
  const { origin } = failure.metadata;
  if (origin) return t("failure.origin", { origin, setting: ORIGINS_SETTING });
  if (failure.reason === "PORTAL_ONLY") return t("replay.hidden");
  if (failure.reason !== "WRONG_PHASE") return errorText(t, failure);
  return t(match?.deals.length ? "replay.notOver" : "replay.none");
}
