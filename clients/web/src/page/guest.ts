import { CardTableError, Player } from "@cardtable/client";
import { stored } from "../stored.js";

const secret = stored("localStorage", "cardtable.secret");
export const chosenName = stored("localStorage", "cardtable.name");

/** The page is at the server's root, which a proxy may have given a path. */
export const SERVER = new URL(".", location.href).href;

export const isFirstVisit = () => !secret.get() && !chosenName.get();

export interface SeedListing {
  name: string;
  description: string;
}

/** Calls one of the page's own routes, and fails as the client's calls do. */
async function call<Reply>(path: string, init?: RequestInit): Promise<Reply> {
  const response = await fetch(`${SERVER}page/${path}`, init).catch((cause) => {
    throw new CardTableError("UNREACHABLE", `Cannot reach ${SERVER}`, { cause });
  });
  const body = await response.json().catch(() => undefined);
  if (response.ok && body) return body;
  const { reason = "UNREACHABLE", detail = `HTTP ${response.status}`, metadata } = body ?? {};
  throw new CardTableError(reason, detail, { metadata });
}

/** The person at this browser, under one name. They stay the same player under any. */
export class Guest {
  id = "";
  readonly player: Player;
  readonly #name: string;
  #signingIn: Promise<string> | undefined;

  constructor(name: string) {
    this.#name = name;
    this.player = new Player({ server: SERVER, token: this.token, timeoutMs: 10_000 });
  }

  /** A fresh token. Calls that overlap share one sign-in, so that a first visit makes one guest. */
  readonly token = (): Promise<string> => {
    this.#signingIn ??= this.#signIn().finally(() => {
      this.#signingIn = undefined;
    });
    return this.#signingIn;
  };

  async openSeed(name: string): Promise<string> {
    const init = { method: "POST", headers: { authorization: `Bearer ${await this.token()}` } };
    return (await call<{ tableId: string }>(`seeds/${encodeURIComponent(name)}`, init)).tableId;
  }

  async #signIn(): Promise<string> {
    const kept = /^[0-9a-f]{64}$/.test(secret.get()) ? secret.get() : "";
    const body = JSON.stringify({ secret: kept, displayName: this.#name });
    const init = { method: "POST", headers: { "content-type": "application/json" }, body };
    const reply = await call<{ playerId: string; secret: string; token: string }>("guest", init);
    secret.set(reply.secret);
    this.id = reply.playerId;
    return reply.token;
  }
}

export const listSeeds = () => call<SeedListing[]>("seeds");
