import { html } from "lit";
import { createRef, ref } from "lit/directives/ref.js";
import { joinByCode } from "../lobby/join-code.js";
import type { LobbyView, Work } from "../lobby/view.js";
import { action } from "./action.js";
import { nameField } from "./fields.js";

const codeBox = createRef<HTMLInputElement>();

/** The guest's name, and the box for a friend's code. */
export function entrance(lobby: LobbyView) {
  const { t, guest, nameNote, codeComplaint } = lobby;
  const type = ({ target }: Event) => {
    guest.name = (target as HTMLInputElement).value;
    lobby.nameNote = undefined;
  };
  const join: Work = async () => {
    const { tableId, complaint } = await joinByCode(guest, codeBox.value?.value ?? "");
    lobby.codeComplaint = complaint;
    return tableId;
  };
  const forget = () => {
    lobby.codeComplaint = undefined;
  };
  return html`<div class="entrance">
    <div @input=${type} @change=${() => lobby.renameSeats()}>
      ${nameField(t, guest.name)}
      <p class="note quiet" role="status">${nameNote && t(nameNote)}</p>
    </div>
    <form>
      <label class="field">
        ${t("page.code")}
        <input ${ref(codeBox)} class="code" placeholder="ACDE 3479" autocomplete="off"
          autocapitalize="characters" autocorrect="off" spellcheck="false" enterkeyhint="go"
          aria-invalid=${!!codeComplaint} aria-describedby="complaint"
          @input=${forget} />
      </label>
      ${action(lobby, "code", t("page.join"), join)}
      <p class="note complaint" id="complaint" role="status">${codeComplaint && t(codeComplaint)}</p>
    </form>
  </div>`;
}
