import { html } from "lit";
import { safeName } from "../../../text/names.js";
import type { View } from "../../view.js";

/** The server takes more, but a name plate does not. */
const LONGEST_NAME = 24;

export function rename({ t, table, visit, rename }: View) {
  const current = safeName(table.seats[table.you?.seat ?? 0]?.displayName ?? "");
  const save = (event: SubmitEvent) => {
    event.preventDefault();
    const input = (event.target as HTMLFormElement).querySelector("input");
    if (!input) return;
    input.value = safeName(input.value);
    if (input.reportValidity()) rename(input.value);
  };
  const busy = visit.calls.isBusy("rename");
  return html`<form @submit=${save}>
    <input aria-label=${t("rename.name")} required maxlength=${LONGEST_NAME} autocomplete="nickname"
      value=${current} @focus=${({ target }: Event) => (target as HTMLInputElement).select()} />
    <button class="button primary" aria-disabled=${busy}>${t("action.save")}</button>
  </form>`;
}
