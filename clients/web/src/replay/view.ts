import type { Table } from "@cardtable/client";
import type { Translate } from "../text/translate.js";
import type { Playback } from "./playback.js";
import type { Position } from "./position.js";

/** What the parts of a replay are drawn from. */
export interface View {
  t: Translate;
  table: Table;
  playback: Playback;
  position: Position;
}

const PLACES = ["bottom", "right", "top", "left"];

/** As at the table: the viewer's own seat is at the bottom, and play goes anticlockwise. */
export const placeOf = ({ table }: View, seat: number) =>
  PLACES[(seat - (table.you?.seat ?? 0) + 4) % 4];
