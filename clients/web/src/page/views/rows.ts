import { type Table, timestampMs } from "@cardtable/client";
import { html, nothing } from "lit";
import type { Key, Translate } from "../../text/translate.js";
import { gameName, listOf, nameInText, signed } from "../../text/words.js";
import { linkTo } from "../address.js";
import { seatOf } from "../lobby/listing.js";
import { dealIfFull } from "../lobby/opening.js";
import type { LobbyView, Work } from "../lobby/view.js";
import { action } from "./action.js";

export function ownRow(lobby: LobbyView, table: Table) {
  const { t, listing } = lobby;
  const { left, reservedFor } = seatOf(table, listing.playerId) ?? {};
  const replay = table.dealResults.length > 0 && link(t("page.replay"), { replay: table.id });
  if (reservedFor || left) {
    const label = left ? "page.rejoin" : "page.accept";
    return row(t, table, t(left ? "page.youLeft" : "page.rematch"), names(t, table), [
      replay,
      link(t("page.watch"), { table: table.id }),
      !table.managed && sit(lobby, table, label, left),
    ]);
  }
  // The row may be seconds old, and the warning must be true of the table as it is.
  const ask: Work = async ({ player }) => {
    lobby.leaving = await player.getTable(table);
    return undefined;
  };
  return row(t, table, progress(t, table), names(t, table), [
    replay,
    action(lobby, `ask ${table.id}`, t("action.leave"), ask),
    link(t("page.resume"), { table: table.id }, "primary"),
  ]);
}

export function otherRow(lobby: LobbyView, table: Table) {
  const { t } = lobby;
  const hasRoom = table.seats.some((seat) => !(seat.playerId || seat.bot || seat.reservedFor));
  return row(t, table, progress(t, table), names(t, table), [
    link(t("page.watch"), { table: table.id }),
    hasRoom && !table.managed && sit(lobby, table, "page.join"),
  ]);
}

export function finishedRow(lobby: LobbyView, table: Table) {
  const { t, listing } = lobby;
  const scores = table.seats.map(
    ({ score }, seat) => `${nameInText(t, table, seat)}\u00a0${signed(score)}`,
  );
  const again: Work = async ({ player }) =>
    (await dealIfFull(player, (await player.rematch(table)).table)).id;
  // A rematch that has been asked for has a row of its own.
  const mayAsk = !table.rematchTableId && !table.managed && !seatOf(table, listing.playerId)?.left;
  const when = new Intl.DateTimeFormat(t.language, { dateStyle: "medium", timeStyle: "short" });
  const ended = table.result?.endTime ? when.format(timestampMs(table.result.endTime)) : "";
  const state = `${outcome(t, table, listing.playerId)} · ${ended}`;
  return row(t, table, state, scores.join(", "), [
    link(t("page.replay"), { replay: table.id }),
    mayAsk && action(lobby, `again ${table.id}`, t("action.again"), again),
  ]);
}

function row(t: Translate, table: Table, state: string, people: string, controls: unknown[]) {
  return html`<li>
    <p>
      <span><b>${gameName(t, table.game)}</b> · ${state}</span>
      <span class="quiet">${people}</span>
    </p>
    <div class="controls">${controls.map((control) => control || nothing)}</div>
  </li>`;
}

function link(label: string, address: Record<string, string>, look = "") {
  return html`<a class="button ${look}" href=${linkTo(address)}>${label}</a>`;
}

function sit(lobby: LobbyView, table: Table, label: Key, rejoin = false) {
  const join: Work = async ({ player, name }) =>
    (await player.joinTable(table, { displayName: name, rejoin })).table.id;
  return action(lobby, `sit ${table.id}`, lobby.t(label), join, "button primary");
}

function progress(t: Translate, { seats, dealNumber, dealCount, paused }: Table): string {
  const open = seats.filter(({ playerId, bot }) => !playerId && !bot).length;
  if (open) return t("waiting.seats", { n: open });
  const deal = t("table.deal", { n: dealNumber || 1, count: dealCount });
  return paused ? `${deal} · ${t("prompt.paused")}` : deal;
}

function names(t: Translate, table: Table): string {
  const name = ({ playerId, bot }: Table["seats"][number], seat: number) =>
    playerId || bot ? [nameInText(t, table, seat)] : [];
  return table.seats.flatMap(name).join(", ");
}

function outcome(t: Translate, table: Table, playerId: string): string {
  const winners = table.result?.winners ?? [];
  if (!winners.length) return t("page.unfinished");
  if (winners.some((seat) => table.seats[seat]?.playerId === playerId)) return t("page.youWon");
  const named = winners.map((seat) => nameInText(t, table, seat));
  return t("page.wonBy", { names: listOf(t, named) });
}
