import type { Playback } from "./playback.js";

const KEYS: Record<string, (playback: Playback) => void> = {
  ArrowLeft: (it) => it.goTo(it.moves - 1),
  ArrowRight: (it) => it.goTo(it.moves + 1),
  Home: (it) => it.goTo(0),
  End: (it) => it.goTo(it.length),
  Space: (it) => it.playOrPause(),
  KeyD: (it) => it.nextDifference(),
};

export function onKey(event: KeyboardEvent, playback: Playback): void {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  // Under a Korean layout a letter is known by its key.
  const name = /^[a-z]$/i.test(event.key) ? `Key${event.key.toUpperCase()}` : event.key;
  const act = KEYS[name] ?? (/^Key/.test(name) ? undefined : KEYS[event.code]);
  const keepsKey = event.code === "Space" ? "select, button" : "select";
  if (!act || (event.target as Element).matches(keepsKey)) return;
  event.preventDefault();
  if (!(event.repeat && event.code === "Space")) act(playback);
}
