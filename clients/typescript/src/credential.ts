import { CardTableError } from "./errors.js";
import { ATTEMPT_MS, within } from "./retry.js";

/** A player token, or a function that gets a fresh one whenever the client needs it. */
export type Token = string | (() => string | Promise<string>);

/** An API key or a token. Its fields are private, so printing a client never shows it. */
export class Credential {
  /** The player whom an API key acts as. */
  readonly playerId: string;
  readonly #source: Token;
  #current: Promise<string> | undefined;
  #value: string | undefined;

  constructor(source: Token, playerId = "") {
    this.#source = typeof source === "function" ? source : checked(source);
    this.playerId = playerId;
  }

  get renewable(): boolean {
    return typeof this.#source === "function";
  }

  /** Calls that overlap share one request for a token. */
  get(): Promise<string> {
    this.#current ??= this.#fetch().then(
      (value) => {
        this.#value = value;
        return value;
      },
      (error) => {
        this.#current = undefined;
        throw error;
      },
    );
    return this.#current;
  }

  /** Makes the next `get` ask for a fresh token, unless this one was already replaced. */
  discard(value: string): void {
    if (value !== this.#value) return;
    this.#current = undefined;
    this.#value = undefined;
  }

  /** Whether a fresh token may cure this refusal. */
  mayCure(error: CardTableError): boolean {
    return this.renewable && ["TOKEN_EXPIRED", "BAD_CREDENTIAL"].includes(error.reason);
  }

  async #fetch(): Promise<string> {
    const source = this.#source;
    if (typeof source === "string") return source;
    const late = () => new CardTableError("TOKEN_UNAVAILABLE", "The token function took too long");
    try {
      return checked(await within(ATTEMPT_MS, undefined, late, async () => source()));
    } catch (cause) {
      if (cause instanceof CardTableError) throw cause;
      throw new CardTableError("TOKEN_UNAVAILABLE", "The token function failed", { cause });
    }
  }
}

/** `fetch` would refuse a bad header too, but with its value in the error. */
function checked(value: unknown): string {
  if (typeof value === "string" && /^[ -~]+$/.test(value.trim())) return value.trim();
  throw new CardTableError(
    "BAD_CREDENTIAL",
    "An API key or a token must be a non-empty string of printable ASCII characters",
  );
}

/** When a token expires, in milliseconds by the server's clock, if it says. */
export function expiryMs(token: string): number | undefined {
  try {
    const claims = (token.split(".")[1] ?? "").replaceAll("-", "+").replaceAll("_", "/");
    const { exp } = JSON.parse(atob(claims));
    return typeof exp === "number" ? exp * 1000 : undefined;
  } catch {
    return undefined;
  }
}
