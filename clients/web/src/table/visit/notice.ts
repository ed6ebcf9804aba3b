import { CardTableError } from "@cardtable/client";
import type { Key } from "../../text/translate.js";
import { errorText } from "../../text/words.js";
import type { Host } from "../host.js";

const SHOWN_MS = 5000;
/** A long notice takes longer to read. */
const MS_A_CHARACTER = 80;

export const reasonOf = (error: unknown) => (error instanceof CardTableError ? error.reason : "");

/** The one line that tells the player something for a few seconds. */
export class Notice {
  text = "";
  /** Shown whenever there is no text, for as long as it holds. */
  warning: Key | undefined;
  readonly #host: Host;
  #timer: number | undefined;

  constructor(host: Host) {
    this.#host = host;
  }

  tell(text: string): void {
    this.text = text;
    this.stop();
    const shownMs = Math.max(SHOWN_MS, text.length * MS_A_CHARACTER);
    if (text) this.#timer = setTimeout(() => this.tell(""), shownMs);
    this.#host.requestUpdate();
  }

  say(key: Key, values?: Record<string, string>): void {
    this.tell(this.#host.t(key, values));
  }

  complain(error: unknown): void {
    this.tell(errorText(this.#host.t, error));
  }

  warn(warning: Key | undefined): void {
    this.warning = warning;
    this.tell("");
  }

  stop(): void {
    clearTimeout(this.#timer);
  }
}
