import type { Table } from "@cardtable/client";
import { html, nothing } from "lit";
import { repeat } from "lit/directives/repeat.js";
import type { LobbyView, Work } from "../lobby/view.js";
import { action } from "./action.js";
import { finishedRow, otherRow, ownRow } from "./rows.js";

type Row = (lobby: LobbyView, table: Table) => unknown;

export function ownTables(lobby: LobbyView) {
  const { t, listing } = lobby;
  if (!listing.mine.tables.length) return nothing;
  return section("mine", t("page.yours"), rows(lobby, listing.mine.tables, ownRow));
}

export function otherTables(lobby: LobbyView) {
  const { t, listing } = lobby;
  const { others, finished } = listing;
  const why = others ? "noTables" : "loading";
  const none = html`<p class="quiet ${why}">${t(`page.${why}`)}</p>`;
  return [
    finished?.tables.length
      ? section("finished", t("page.finished"), growing(lobby, "finished", finishedRow))
      : nothing,
    section(
      "others",
      t("page.tables"),
      others?.tables.length ? growing(lobby, "others", otherRow) : none,
    ),
  ];
}

function growing(lobby: LobbyView, name: "others" | "finished", row: Row) {
  const { tables = [], hasMore } = lobby.listing[name] ?? {};
  const more: Work = async (guest) => void (await lobby.listing.showMore(guest, name));
  return html`${rows(lobby, tables, row)}
    ${hasMore ? action(lobby, `more ${name}`, lobby.t("page.more"), more) : nothing}`;
}

function rows(lobby: LobbyView, tables: Table[], row: Row) {
  return html`<ul>
    ${repeat(
      tables,
      ({ id }) => id,
      (table) => row(lobby, table),
    )}
  </ul>`;
}

function section(id: string, title: string, content: unknown) {
  return html`<section class="list ${id}" aria-labelledby=${id}>
    <h2 id=${id}>${title}</h2>
    ${content}
  </section>`;
}
