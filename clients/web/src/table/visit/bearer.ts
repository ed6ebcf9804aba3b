import type { Token } from "@cardtable/client";

interface Claims {
  iss?: unknown;
  sub?: unknown;
  name?: unknown;
  table?: unknown;
}

/**
 * The holder of the element's token. Its claims are read only so that nothing is offered which the
 * server would refuse.
 */
export class Bearer {
  /** For the client. */
  readonly token: Token;
  #claims: Claims = {};

  constructor(token: Token) {
    if (typeof token === "string") this.#claims = claimsOf(token) ?? {};
    this.token = typeof token === "string" ? token : () => this.#fetch(token);
  }

  /** Undefined for a spectator's token. */
  get playerId(): string | undefined {
    return typeof this.#claims.sub === "string" ? this.#claims.sub : undefined;
  }

  get hasName(): boolean {
    return !!this.#claims.name;
  }

  get isTiedToOneTable(): boolean {
    return this.#claims.iss === "cardtable" && !!this.#claims.table;
  }

  /** The client gives up on a token that is refused, but calls a function that throws again. */
  async #fetch(source: () => string | Promise<string>): Promise<string> {
    const token = await source();
    const claims = claimsOf(token);
    if (!claims) throw new Error("The token function returned something that is not a token");
    this.#claims = claims;
    return token;
  }
}

function claimsOf(token: string): Claims | undefined {
  try {
    const [, payload = ""] = token.match(/^\s*[\w-]+\.([\w-]+)\.[\w-]+\s*$/) ?? [];
    const bytes = atob(payload.replaceAll("-", "+").replaceAll("_", "/"));
    return JSON.parse(new TextDecoder().decode(Uint8Array.from(bytes, (c) => c.charCodeAt(0))));
  } catch {
    return undefined;
  }
}
