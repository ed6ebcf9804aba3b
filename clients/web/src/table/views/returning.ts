import type { View } from "../view.js";
import { callButton } from "./parts.js";

/** Back to the game after a pause, for a player who may end it. */
export function resumeButton(view: View) {
  const { t, table, may } = view;
  if (!table.paused || !may.pause) return undefined;
  return callButton(view, "pause", t("action.resume"), "primary", (it) => it.resumeTable(table));
}

/** Back to the seat that a bot has kept warm. */
export function rejoinButton(view: View) {
  const { t, table, may } = view;
  if (!may.rejoin) return undefined;
  return callButton(view, "sit", t("action.rejoin"), "primary", (player) =>
    player.joinTable(table, { rejoin: true }),
  );
}
