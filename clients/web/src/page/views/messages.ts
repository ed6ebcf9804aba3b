import { CardTableError, type Table } from "@cardtable/client";
import { html, nothing } from "lit";
import { icon } from "../../art/icons.js";
import type { Key, Translate } from "../../text/translate.js";
import { errorText } from "../../text/words.js";
import type { LobbyView } from "../lobby/view.js";

export function problem(t: Translate, shown: { error: unknown } | undefined, dismiss: () => void) {
  const banner = ({ error }: { error: unknown }) => html`<div class="problem">
    <p>${isSignInRefused(error) ? t("page.elsewhere") : errorText(t, error)}</p>
    <button aria-label=${t("action.close")} @click=${dismiss}>${icon("close")}</button>
  </div>`;
  return html`<div role="alert">${shown ? banner(shown) : nothing}</div>`;
}

/** A refusal of a change has the id of its request, and one of the page's own routes has none. */
const isSignInRefused = (error: unknown) =>
  error instanceof CardTableError && error.reason === "PORTAL_ONLY" && !error.requestId;

export function leaveDialog(lobby: LobbyView, table: Table) {
  const { t } = lobby;
  const closed = ({ target }: Event) => {
    lobby.leaving = undefined;
    if ((target as HTMLDialogElement).returnValue !== "leave") return;
    lobby.run(`ask ${table.id}`, async (guest) => {
      await guest.player.leaveTable(table);
      await lobby.listing.refresh(guest);
      return undefined;
    });
  };
  const answer = (value: string) => (event: Event) =>
    (event.target as HTMLElement).closest("dialog")?.close(value);
  return html`<dialog aria-labelledby="leave" aria-describedby="warning" @close=${closed}>
    <h2 id="leave">${t("leave.title")}</h2>
    <p id="warning">${t(warning(table))}</p>
    <div class="controls">
      <button class="button primary" @click=${answer("stay")}>${t("action.stay")}</button>
      <button class="button" @click=${answer("leave")}>${t("action.leave")}</button>
    </div>
  </dialog>`;
}

function warning({ seats, dealNumber, managed }: Table): Key {
  if (seats.filter(({ playerId, left }) => playerId && !left).length < 2) return "leave.endsIt";
  if (!dealNumber) return "leave.freeSeat";
  return managed ? "leave.forGood" : "leave.canReturn";
}
