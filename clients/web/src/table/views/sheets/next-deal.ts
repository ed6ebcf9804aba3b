import { timestampMs } from "@cardtable/client";
import { html, nothing } from "lit";
import { listOf } from "../../../text/words.js";
import type { View } from "../../view.js";
import { callButton, countdown, sentence } from "../parts.js";
import { rejoinButton, resumeButton } from "../returning.js";

/** What the next deal waits for: a clock, somebody else, or a press of the button. */
export function nextDeal(view: View) {
  const { t, table, may } = view;
  const deals = may.deal && !table.nextDealTime && !table.paused;
  const action = deals
    ? callButton(view, "deal", t("action.deal"), "primary", (player) => player.deal(table))
    : (resumeButton(view) ?? rejoinButton(view));
  const status = holdUp(view) ?? (deals ? undefined : coming(view));
  return html`<div class="buttons">
    ${status ? html`<p class="soon">${status}</p>` : nothing}${action}
  </div>`;
}

function holdUp({ t, table, nameInText }: View) {
  if (table.paused) return t("error.TABLE_PAUSED");
  const absent = table.seats.flatMap(({ connected }, seat) =>
    connected === false && seat !== table.you?.seat ? [nameInText(seat)] : [],
  );
  if (table.nextDealTime || !absent.length) return undefined;
  return sentence(t("waiting.absent", { names: listOf(t, absent) }));
}

function coming(view: View) {
  const { nextDealTime } = view.table;
  const clock = nextDealTime && countdown(view, timestampMs(nextDealTime), "autoDeal");
  return html`${clock}${view.t("waiting.deal")}`;
}
