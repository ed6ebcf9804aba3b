import { type Move, type Table, TableStatus, timestampMs, WindowKind } from "@cardtable/client";
import type { Translate } from "../text/translate.js";
import { nameInText, seatName } from "../text/words.js";
import type { Frame } from "./layout/frame.js";
import type { Spot } from "./layout/spots.js";
import type { Controls } from "./play/controls.js";
import type { Scene } from "./play/scene.js";
import type { Visit } from "./visit/visit.js";

export type PanelName = "menu" | "scores" | "rules" | "leave";

/** What the element gives its views, apart from the visit. */
export interface Stage {
  frame: Frame;
  inviteUrl: string;
  /** Where each of the player's cards last lay in the hand, for it to fly from. */
  handSpots: Map<string, Spot>;
  open(panel: PanelName | undefined): void;
  leave(): void;
  playAgain(): void;
}

/** All that one drawing of the table needs. */
export interface View extends Stage {
  t: Translate;
  visit: Visit;
  controls: Controls;
  scene: Scene;
  table: Table;
  moves: Move[];
  /** The seat whose turn is shown. */
  toAct: number | undefined;
  isMyTurn: boolean;
  /** A deal is being played, or its last cards are still on the felt. */
  inPlay: boolean;
  /** The window that is open now. */
  window: { forReveal: boolean; end: number } | undefined;
  name(seat: number): string;
  nameInText(seat: number): string;
  /** Where a seat is drawn: 0 at the bottom, then anticlockwise. */
  place(seat: number): number;
}

export function viewOf(stage: Stage, visit: Visit, scene: Scene): View {
  const { table } = scene;
  const { t } = visit.host;
  const toAct = scene.ahead ? undefined : table.toAct;
  const end = table.window?.endTime ? timestampMs(table.window.endTime) : 0;
  const forReveal = table.window?.kind === WindowKind.REVEAL;
  return {
    ...stage,
    t,
    visit,
    controls: visit.controls,
    scene,
    table,
    moves: visit.controls.moves,
    toAct,
    isMyTurn: toAct !== undefined && toAct === table.you?.seat,
    inPlay: table.status === TableStatus.PLAYING || scene.plays.length > 0 || !!scene.ahead,
    window: !scene.ahead && end > visit.session.serverNow() ? { forReveal, end } : undefined,
    name: (seat) => seatName(t, table, seat),
    nameInText: (seat) => nameInText(t, table, seat),
    place: (seat) => (seat - (table.you?.seat ?? 0) + 4) % 4,
  };
}
