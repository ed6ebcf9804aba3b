import type { GetReplayResponse } from "@cardtable/client";
import { differs, type Position, positionAfter } from "./position.js";

const DWELL_MS = { move: 1000, taken: 1600, difference: 2600 };

/** Where in a deal the viewer is, and whether it plays on by itself. */
export class Playback {
  readonly replay: GetReplayResponse;
  /** How many moves have been made. */
  moves = 0;
  readonly #changed: () => void;
  readonly #pace: () => number;
  #timer: number | undefined;

  constructor(replay: GetReplayResponse, changed: () => void, pace: () => number) {
    this.replay = replay;
    this.#changed = changed;
    this.#pace = pace;
  }

  get length(): number {
    return this.replay.steps.length;
  }

  get position(): Position {
    return positionAfter(this.replay, this.moves);
  }

  get isPlaying(): boolean {
    return this.#timer !== undefined;
  }

  /** The positions just after the moves at which the strong bot would have done otherwise. */
  get differences(): number[] {
    return this.replay.steps.flatMap((step, index) => (differs(step) ? [index + 1] : []));
  }

  goTo(moves: number): void {
    this.moves = Math.max(0, Math.min(moves, this.length));
    this.pause();
  }

  /** After the last, the first again. */
  nextDifference(): void {
    const { differences } = this;
    this.goTo(differences.find((moves) => moves > this.moves) ?? differences[0] ?? this.moves);
  }

  playOrPause(): void {
    if (this.isPlaying) this.pause();
    else this.#playFrom(this.moves < this.length ? this.moves + 1 : 0);
  }

  pause(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#changed();
  }

  #playFrom(moves: number): void {
    this.goTo(moves);
    const { step, winner, isLast } = this.position;
    if (isLast) return;
    const dwell = DWELL_MS[differs(step) ? "difference" : winner === undefined ? "move" : "taken"];
    this.#timer = setTimeout(() => this.#playFrom(moves + 1), dwell * this.#pace());
  }
}
