const READING_MS = 4000;

/** The failure that the lobby shows, for as long as it may still be true. */
export class Banner {
  #ofAction: { error: unknown; time: number } | undefined;
  #ofLists: { error: unknown } | undefined;

  get shown(): { error: unknown } | undefined {
    return this.#ofAction ?? this.#ofLists;
  }

  actionFailed(error: unknown): void {
    this.#ofAction = { error, time: performance.now() };
  }

  listsFailed(error: unknown): void {
    this.#ofLists = { error };
  }

  /** The server answers, and the lists show how things stand, so a failure that was read is past. */
  listsCame(): void {
    this.#ofLists = undefined;
    if (this.#ofAction && performance.now() - this.#ofAction.time > READING_MS) this.clear();
  }

  clear(): void {
    this.#ofAction = this.#ofLists = undefined;
  }
}
