import type { Update } from "@cardtable/client";
import { isOutOfTurn } from "./moves.js";
import { type Scene, scenesOf, still } from "./scene.js";

/** With more scenes than these waiting, the table speeds up, and then skips to the present. */
const BUSY = 6;
const LOST = 30;

/** Shows updates one scene at a time, slowly enough to follow. */
export class Director {
  scene: Scene | undefined;
  readonly #show: (scene: Scene) => void;
  readonly #pace: () => number;
  #queue: Scene[] = [];
  #timer: number | undefined;

  constructor(show: (scene: Scene) => void, pace: () => number) {
    this.#show = show;
    this.#pace = pace;
  }

  /** Whether the scene's table is the latest, so that its moves can be made. */
  get isCurrent(): boolean {
    const latest = this.#queue.at(-1) ?? this.scene;
    return !this.scene?.ahead && latest?.table === this.scene?.table;
  }

  add(update: Update): void {
    const last = this.#queue.at(-1) ?? this.scene;
    if (!last || update.reset) {
      this.stop();
      this.#queue = [still(update.table)];
    } else {
      const scenes = scenesOf(last.plays, update);
      // A chance to interrupt lasts only moments, so nothing may delay it.
      if (update.table.you?.legalMoves.some(isOutOfTurn) || this.#queue.length > LOST) {
        this.catchUp();
        this.#queue = scenes;
        while (this.#queue[0]?.ahead) this.#advance();
      } else {
        this.#queue.push(...scenes);
      }
    }
    if (this.#timer === undefined) this.#run();
  }

  /** Passes through every scene that waits, without a pause. */
  catchUp(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    while (this.#queue.length) this.#advance();
  }

  stop(): void {
    this.#queue = [];
    this.catchUp();
  }

  #run(): void {
    this.#timer = undefined;
    while (this.#queue.length && this.#timer === undefined) {
      const dwell = this.#advance() * this.#pace() * (this.#queue.length > BUSY ? 0.4 : 1);
      if (dwell > 0 && !document.hidden) this.#timer = setTimeout(() => this.#run(), dwell);
    }
  }

  #advance(): number {
    const scene = this.#queue.shift();
    if (!scene) return 0;
    this.scene = scene;
    this.#show(scene);
    return scene.dwell;
  }
}
