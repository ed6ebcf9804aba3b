import { html } from "lit";
import { live } from "lit/directives/live.js";
import type { Translate } from "../../text/translate.js";

const LONGEST_NAME = 24;

export function nameField(t: Translate, name: string) {
  return html`<label class="field">
    ${t("page.name")}
    <input name="name" maxlength=${LONGEST_NAME} autocomplete="nickname" dir="auto" value=${name} />
  </label>`;
}

export function select<Value>(
  label: string,
  values: Value[],
  chosen: Value,
  choose: (value: Value) => void,
  text: (value: Value) => string = String,
) {
  const change = ({ target }: Event) =>
    choose(values[(target as HTMLSelectElement).selectedIndex] ?? chosen);
  const option = (value: Value) =>
    html`<option .selected=${live(value === chosen)}>${text(value)}</option>`;
  return html`<label class="field">
    ${label}<select @change=${change}>${values.map(option)}</select>
  </label>`;
}

export function checkbox(label: string, isOn: boolean, set: (isOn: boolean) => void) {
  const change = ({ target }: Event) => set((target as HTMLInputElement).checked);
  return html`<label class="check">
    <input type="checkbox" .checked=${live(isOn)} @change=${change} />${label}
  </label>`;
}
