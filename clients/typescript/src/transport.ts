import {
  create,
  type DescMessage,
  type DescMethodUnary,
  fromJsonString,
  type MessageInitShape,
  type MessageShape,
} from "@bufbuild/protobuf";
import type { Credential } from "./credential.js";
import { CardTableError, invalid, unreachable } from "./errors.js";
import { ProblemSchema } from "./gen/cardtable/v1/error_pb.js";
import { encode } from "./requests.js";
import {
  ATTEMPT_MS,
  backoffMs,
  fromProblem,
  isTransient,
  newRequestId,
  sleep,
  within,
} from "./retry.js";
import { type Route, route } from "./routes.js";

/** How a balancer says that it got no answer, or is busy. From 520 on they are Cloudflare's. */
const BALANCERS_OWN = [408, 429, 502, 503, 504, 520, 521, 522, 523, 524];

/** What a portal and a player both need to reach the service. */
export interface ClientOptions {
  /** The service's HTTP address, such as "https://cards.example.com". It may have a path. */
  server: string | URL;
  /** How long a call may take, with its retries. Default 30,000. */
  timeoutMs?: number;
}

export interface CallOptions {
  /** Cancels the call, which then throws the signal's reason. */
  signal?: AbortSignal;
}

/** Makes calls over REST. Every one is safe to repeat, because each change has a request id. */
export class Transport {
  readonly server: string;
  readonly timeoutMs: number;
  readonly credential: Credential;

  constructor({ server, timeoutMs = 30_000 }: ClientOptions, credential: Credential) {
    if (!(timeoutMs > 0)) throw invalid("timeoutMs", "timeoutMs must be a number above zero");
    this.server = baseUrl(server);
    this.timeoutMs = timeoutMs;
    this.credential = credential;
  }

  async call<I extends DescMessage, O extends DescMessage>(
    rpc: DescMethodUnary<I, O>,
    init: MessageInitShape<I>,
    signal?: AbortSignal,
  ): Promise<MessageShape<O>> {
    const request = encode(rpc.input, init);
    if ("requestId" in rpc.input.field) request.requestId ||= newRequestId();
    try {
      return await this.#retry(route(rpc, request), rpc.output, signal);
    } catch (error) {
      if (error instanceof CardTableError) error.requestId = request.requestId?.toString();
      throw error;
    }
  }

  async #retry<O extends DescMessage>(request: Route, output: O, signal?: AbortSignal) {
    const deadline = performance.now() + this.timeoutMs;
    const late = () => unreachable(this.server, "it did not answer in time");
    let renewed = false;
    let mayHaveLanded = false;
    for (let failures = 0; ; failures++) {
      let secret = "";
      try {
        const limit = Math.min(ATTEMPT_MS, deadline - performance.now());
        return await within(limit, signal, late, async (attempt) => {
          secret = await this.credential.get();
          return this.#send(request, output, secret, attempt);
        });
      } catch (error) {
        if (!(error instanceof CardTableError)) throw error;
        // A deletion erases its own receipt, so this is how a repeat of one succeeds.
        if (mayHaveLanded && request.method === "DELETE" && error.reason === "TABLE_NOT_FOUND") {
          return create(output);
        }
        if (!renewed && this.credential.mayCure(error)) {
          this.credential.discard(secret);
          renewed = true;
          continue;
        }
        const pause = backoffMs(failures);
        if (!isTransient(error) || performance.now() + pause >= deadline) throw error;
        mayHaveLanded = true;
        await sleep(pause, signal);
      }
    }
  }

  async #send<O extends DescMessage>(
    request: Route,
    output: O,
    secret: string,
    signal: AbortSignal,
  ) {
    const { method, path, body } = request;
    const headers = new Headers({ authorization: `Bearer ${secret}` });
    if (body) headers.set("content-type", "application/json");
    if (this.credential.playerId) headers.set("cardtable-player", this.credential.playerId);
    let response: Response;
    let text: string;
    try {
      // Following a redirect would turn a POST into a GET.
      const init = { method, headers, body, signal, redirect: "manual" } as const;
      response = await fetch(this.server + path, init);
      text = await response.text();
    } catch (error) {
      // Node keeps the useful part, such as a bad certificate, in the cause.
      const { message, code } = ((error as Error).cause ?? error) as Error & { code?: string };
      throw unreachable(this.server, message || code || "the connection failed");
    }
    const reply = response.ok ? decode(output, text) : undefined;
    if (reply) return reply;
    const problem = decode(ProblemSchema, text);
    if (problem?.reason) throw fromProblem(problem);
    const what = `HTTP ${response.status}`;
    if (BALANCERS_OWN.includes(response.status)) throw unreachable(this.server, what);
    throw new CardTableError("BAD_RESPONSE", `${this.server} gave no cardtable reply (${what})`);
  }
}

function decode<O extends DescMessage>(output: O, text: string): MessageShape<O> | undefined {
  try {
    return fromJsonString(output, text, { ignoreUnknownFields: true });
  } catch {
    return undefined;
  }
}

function baseUrl(server: string | URL): string {
  try {
    // In a page, "/cards" means that path on the page's own origin.
    const url = new URL(server, globalThis.location?.href);
    if (/^https?:$/.test(url.protocol) && !url.username && !url.password) {
      return url.origin + url.pathname.replace(/\/+$/, "");
    }
  } catch {
    // Reported below, without the text, which might hold a password.
  }
  throw invalid("server", "server must be an http:// or https:// URL with no user or password");
}
