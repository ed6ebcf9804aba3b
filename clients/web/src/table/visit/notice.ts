import type { Key } from "../../text/translate.js";
import { errorText } from "../../text/words.js";
import type { Host } from "../host.js";

const SHOWN_MS = 5000;

/** The one line that tells the player something for a few seconds. */
export class Notice {
  text = "";
  readonly #host: Host;
  #timer: number | undefined;

  constructor(host: Host) {
    this.#host = host;
  }

  tell(text: string): void {
    this.text = text;
    this.stop();
    if (text) this.#timer = setTimeout(() => this.tell(""), SHOWN_MS);
    this.#host.requestUpdate();
  }

  say(key: Key, values?: Record<string, string>): void {
    this.tell(this.#host.t(key, values));
  }

  complain(error: unknown): void {
    this.tell(errorText(this.#host.t, error));
  }

  stop(): void {
    clearTimeout(this.#timer);
  }
}
