import { Bot, durationMs, timestampMs } from "@cardtable/client";
import { html, nothing } from "lit";
import { botLevel, listOf } from "../../../text/words.js";
import type { View } from "../../view.js";
import { isOpen } from "../../visit/offers.js";
import { button, callButton, countdown, sentence, sheet } from "../parts.js";
import { copyButton, invitation } from "./invitation.js";
import { nextDeal } from "./next-deal.js";

const LEVELS = Object.values(Bot).filter((level): level is Bot => Number(level) > 0);

/** The table before its first deal. */
export function waiting(view: View) {
  const { t, table, may } = view;
  if (!table.seats.some(isOpen)) return sheet("waiting", t("waiting.ready"), nextDeal(view));
  const kept = table.seats.flatMap(({ reservedFor }, seat) => (reservedFor ? [seat] : []));
  const free = table.seats.filter(isOpen).length - kept.length;
  const names = listOf(t, kept.map(view.nameInText));
  const sit = () =>
    callButton(view, "sit", t("action.sit"), "primary", (player) =>
      player.joinTable(table, { displayName: view.playerName }),
    );
  return sheet(
    "waiting",
    t("waiting.title"),
    html`${free ? html`<p class="quiet">${t("waiting.seats", { n: free })}</p>` : nothing}
      ${kept.length ? html`<p class="quiet">${sentence(t("rematch.awaited", { names }))}</p>` : nothing}
      ${botsComing(view)}${invitation(view)}
      ${may.addBot ? addBot(view, free ? undefined : kept[0]) : nothing}
      <div class="buttons">
        ${may.rename ? button(t("action.rename"), () => view.open("rename"), "spare") : nothing}
        ${may.sit ? sit() : copyButton(view)}
      </div>`,
  );
}

/** With no other seat open, the bot gets one that was kept for somebody, and the button says so. */
function addBot(view: View, keptSeat: number | undefined) {
  const { t, table, visit } = view;
  const level =
    visit.botLevel ?? view.botLevel ?? table.seats.find(({ bot }) => bot)?.bot ?? Bot.STEADY;
  const choose = ({ target }: Event) => {
    visit.botLevel = Number((target as HTMLSelectElement).value);
    visit.host.requestUpdate();
  };
  const option = (each: Bot) =>
    html`<option value=${each} .selected=${each === level}>${botLevel(t, each)}</option>`;
  const label =
    keptSeat === undefined
      ? t("action.addBot")
      : t("action.botInstead", { name: view.nameInText(keptSeat) });
  return html`<div class="buttons">
    <select aria-label=${t("waiting.level")} @change=${choose}>${LEVELS.map(option)}</select>
    ${callButton(view, "addBot", label, "", (player) => player.addBot(table, level, { seat: keptSeat }))}
  </div>`;
}

function botsComing(view: View) {
  const { createTime, timing, paused } = view.table;
  if (paused) return html`<p class="soon">${view.t("error.TABLE_PAUSED")}</p>`;
  if (!createTime || !timing?.botFill) return nothing;
  const end = timestampMs(createTime) + durationMs(timing.botFill);
  return html`<p class="soon">${countdown(view, end, "botFill")}${view.t("waiting.bots")}</p>`;
}
