import { Bot, durationMs, timestampMs } from "@cardtable/client";
import { html, nothing } from "lit";
import { icon } from "../../../art/icons.js";
import { whyVoid } from "../../play/narration.js";
import type { View } from "../../view.js";
import { button, countdown, sheet } from "../parts.js";

/** The table before its first deal. */
export function waiting(view: View) {
  const { t, table, visit } = view;
  const open = table.seats.filter(({ playerId, bot }) => !playerId && !bot).length;
  if (!open) return sheet("waiting", t("waiting.ready"), nextDeal(view));
  const level = table.seats.find(({ bot }) => bot)?.bot ?? Bot.STEADY;
  const join = table.you
    ? button(t("action.addBot"), () => visit.attempt((player) => player.addBot(table, level)))
    : button(t("action.sit"), () => visit.attempt((player) => player.joinTable(table)), "primary");
  const invites = table.you && view.inviteUrl;
  return sheet(
    "waiting",
    t("waiting.title"),
    html`<p class="quiet">${t("waiting.seats", { n: open })}</p>
      ${botsComing(view)}
      ${
        invites
          ? html`<input class="invitation" readonly aria-label=${t("waiting.link")}
              .value=${view.inviteUrl} />`
          : nothing
      }
      <div class="buttons">
        ${table.managed ? nothing : join}${invites ? copyButton(view) : nothing}
      </div>`,
  );
}

/** The table after a void deal, which leaves the scores as they were. */
export function voided(view: View) {
  const { t, table } = view;
  return sheet(
    "waiting",
    t("result.void", { n: table.dealNumber }),
    html`<p class="quiet">${whyVoid(t, table.king?.voidCause ?? 0)}</p>${nextDeal(view)}`,
  );
}

/** A countdown if the table deals by itself, or else a button for whoever may deal. */
export function nextDeal(view: View) {
  const { t, table, visit } = view;
  const { nextDealTime, you, managed } = table;
  if (nextDealTime || !you || managed) {
    const clock = nextDealTime && countdown(view, timestampMs(nextDealTime), "autoDeal");
    return html`<p class="soon">${clock}${t("waiting.deal")}</p>`;
  }
  const deal = () => visit.attempt((player) => player.deal(table));
  return html`<div class="buttons">${button(t("action.deal"), deal, "primary")}</div>`;
}

function botsComing(view: View) {
  const { createTime, timing } = view.table;
  if (!createTime || !timing?.botFill) return nothing;
  const end = timestampMs(createTime) + durationMs(timing.botFill);
  return html`<p class="soon">${countdown(view, end, "botFill")}${view.t("waiting.bots")}</p>`;
}

function copyButton({ t, inviteUrl, visit }: View) {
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
