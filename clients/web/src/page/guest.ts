import { CardTableError, Player } from "@cardtable/client";
import { stored } from "../stored.js";
import { safeName } from "../text/names.js";

const PATIENCE_MS = 10_000;
const secret = stored("localStorage", "cardtable.secret");
const chosenName = stored("localStorage", "cardtable.name");

/** The page is at the server's root, which a proxy may have given a path. */
export const SERVER = new URL(".", location.href).href;

export const isFirstVisit = () => !secret.get() && !chosenName.get();

export interface SeedListing {
  name: string;
  description: string;
}

/** Calls one of the page's own routes, and fails as the client's calls do. */
async function call<Reply>(path: string, init?: RequestInit): Promise<Reply> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const response = await fetch(`${SERVER}page/${path}`, { ...init, signal }).catch((cause) => {
    throw new CardTableError("UNREACHABLE", `Cannot reach ${SERVER}`, { cause });
  });
  const body = await response.json().catch(() => undefined);
  if (response.ok && body) return body;
  const { reason = "UNREACHABLE", detail = `HTTP ${response.status}`, metadata } = body ?? {};
  throw new CardTableError(reason, detail, { metadata });
}

/**
 * The person at this browser. Their tokens carry no name, since only such a token may rename its
 * player. So each call that takes a seat passes `name`.
 */
export class Guest {
  #id = "";
  #signingIn: Promise<string> | undefined;
  #renaming: Promise<unknown> = Promise.resolve();

  /** A fresh token. Calls that overlap share one sign-in, so that a first visit makes one guest. */
  readonly token = (): Promise<string> => {
    this.#signingIn ??= this.#signIn().finally(() => {
      this.#signingIn = undefined;
    });
    return this.#signingIn;
  };

  readonly player = new Player({ server: SERVER, token: this.token, timeoutMs: PATIENCE_MS });

  get name(): string {
    return safeName(chosenName.get());
  }

  /** For the seats that they take from now on. */
  set name(name: string) {
    chosenName.set(name.replace(/\s+/g, " "));
  }

  async id(): Promise<string> {
    if (!this.#id) await this.token();
    return this.#id;
  }

  /** Puts `name` on the seats that they have. One call waits for another, so the last name stays. */
  async renameSeats(): Promise<void> {
    const rename = () => this.player.rename(this.name);
    this.#renaming = this.#renaming.then(rename, rename);
    await this.#renaming;
  }

  async openSeed(seed: string): Promise<string> {
    await this.id();
    const headers = { authorization: `Bearer ${await this.#signIn(this.name)}` };
    const path = `seeds/${encodeURIComponent(seed)}`;
    return (await call<{ tableId: string }>(path, { method: "POST", headers })).tableId;
  }

  async #signIn(displayName = ""): Promise<string> {
    const kept = /^[0-9a-f]{64}$/.test(secret.get()) ? secret.get() : "";
    const body = JSON.stringify({ secret: kept, displayName });
    const init = { method: "POST", headers: { "content-type": "application/json" }, body };
    const reply = await call<{ playerId: string; secret: string; token: string }>("guest", init);
    secret.set(reply.secret);
    this.#id = reply.playerId;
    return reply.token;
  }
}

export const listSeeds = () => call<SeedListing[]>("seeds");
