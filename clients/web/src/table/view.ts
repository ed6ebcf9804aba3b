import {
  type Bot,
  type Move,
  type Table,
  TableStatus,
  timestampMs,
  WindowKind,
} from "@cardtable/client";
import type { Translate } from "../text/translate.js";
import { nameInText, seatName } from "../text/words.js";
import { betweenDeals, type Frame } from "./layout/frame.js";
import type { Spot } from "./layout/spots.js";
import type { Controls } from "./play/controls.js";
import type { Scene } from "./play/scene.js";
import { type Offers, offersTo } from "./visit/offers.js";
import type { Visit } from "./visit/visit.js";

export type PanelName = "menu" | "scores" | "rules" | "rename" | "leave";

/** What the element gives its views, apart from the visit. */
export interface Stage {
  frame: Frame;
  inviteUrl: string;
  playerName: string;
  botLevel: Bot | undefined;
  /** Where each of the player's cards last lay in the hand, for it to fly from. */
  handSpots: Map<string, Spot>;
  open(panel: PanelName | undefined): void;
  leave(): void;
  rename(name: string): void;
  playAgain(): Promise<void>;
}

/** All that one drawing of the table needs. */
export interface View extends Stage {
  t: Translate;
  visit: Visit;
  controls: Controls;
  scene: Scene;
  table: Table;
  moves: Move[];
  may: Offers;
  /** The seat that is drawn at the bottom: the player's own, even if they have left it. */
  home: number;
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
  const toAct = scene.ahead || table.paused ? undefined : table.toAct;
  const inPlay = table.status === TableStatus.PLAYING || scene.plays.length > 0 || !!scene.ahead;
  const former = table.seats.findIndex(({ playerId }) => playerId === visit.bearer.playerId);
  const home = table.you?.seat ?? Math.max(former, 0);
  const end = table.window?.endTime ? timestampMs(table.window.endTime) : 0;
  const forReveal = table.window?.kind === WindowKind.REVEAL;
  return {
    ...stage,
    frame: inPlay ? stage.frame : betweenDeals(stage.frame),
    t,
    visit,
    controls: visit.controls,
    scene,
    table,
    moves: visit.controls.moves,
    may: offersTo(visit.bearer, table),
    home,
    toAct,
    isMyTurn: toAct !== undefined && toAct === table.you?.seat,
    inPlay,
    window: !scene.ahead && end > visit.session.serverNow() ? { forReveal, end } : undefined,
    name: (seat) => seatName(t, table, seat),
    nameInText: (seat) => nameInText(t, table, seat),
    place: (seat) => (seat - home + 4) % 4,
  };
}
