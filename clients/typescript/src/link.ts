import { create, fromBinary, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import { connect, hangUp } from "#socket";
import { CardTableError, unreachable } from "./errors.js";
import {
  SessionRequestSchema,
  type SessionResponse,
  SessionResponseSchema,
} from "./gen/cardtable/v1/session_pb.js";
import { after, fromProblem } from "./retry.js";

export type Outgoing = MessageInitShape<typeof SessionRequestSchema>["kind"];
export type Incoming = SessionResponse["kind"];

/** One WebSocket of a session, from its first message until it fails or is dropped. */
export class Link {
  /** Resolves to why the link is over. */
  readonly lost: Promise<unknown>;
  readonly #socket: WebSocket;
  #onLost: (why: unknown) => void = () => {};
  #cancelSilence = () => {};
  #dropped = false;

  constructor(server: string, silenceMs: number, start: Outgoing, receive: (m: Incoming) => void) {
    this.lost = new Promise((resolve) => {
      this.#onLost = resolve;
    });
    const fail = (why: string) => this.drop(unreachable(server, why));
    const listen = () => {
      this.#cancelSilence();
      this.#cancelSilence = after(silenceMs, () => fail("the connection went silent"));
    };
    // The server ignores this. It lets a balancer keep a table's players on one replica.
    const table = (start?.case === "start" && start.value.tableId) || "";
    const hint = /^\w{1,64}$/.test(table) ? `?table=${table}` : "";
    try {
      this.#socket = connect(`${server.replace(/^http/, "ws")}/v1/session${hint}`);
    } catch (cause) {
      // As when an HTTPS page names an HTTP server.
      const message = `Cannot open a WebSocket to ${server}: ${(cause as Error).message}`;
      throw new CardTableError("INVALID_REQUEST", message, { metadata: { field: "server" } });
    }
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onopen = () => this.send(start);
    this.#socket.onerror = (event) => fail((event as ErrorEvent).message || "the WebSocket failed");
    this.#socket.onclose = ({ code }) => fail(`the WebSocket closed with code ${code}`);
    this.#socket.onmessage = ({ data }) => {
      if (this.#dropped) return;
      listen();
      try {
        const message = decode(data);
        if (message.case === "error") this.drop(fromProblem(message.value));
        else receive(message);
      } catch (error) {
        this.drop(error);
      }
    };
    listen();
  }

  send(kind: Outgoing): void {
    if (this.#dropped) return;
    this.#socket.send(toBinary(SessionRequestSchema, create(SessionRequestSchema, { kind })));
  }

  drop(why: unknown): void {
    if (this.#dropped) return;
    this.#dropped = true;
    this.#cancelSilence();
    hangUp(this.#socket);
    this.#onLost(why);
  }
}

function decode(data: ArrayBuffer): Incoming {
  try {
    return fromBinary(SessionResponseSchema, new Uint8Array(data)).kind;
  } catch (cause) {
    throw new CardTableError("BAD_RESPONSE", "The server sent an unreadable message", { cause });
  }
}
