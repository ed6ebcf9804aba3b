import { html } from "lit";
import type { LobbyView, Work } from "../lobby/view.js";

/**
 * A button that calls the server. It shows that it is busy, and all the others wait for it.
 * None is really `disabled`, since that would lose the keyboard's place.
 */
export function action(
  lobby: LobbyView,
  name: string,
  label: unknown,
  work: Work,
  look = "button",
) {
  const press = (event: Event) => {
    // Enter in a form's field presses its button too, and the browser must not send the form.
    event.preventDefault();
    lobby.run(name, work);
  };
  return html`<button class=${look} aria-busy=${lobby.busy === name} aria-disabled=${!!lobby.busy}
    @click=${press}>${label}</button>`;
}
