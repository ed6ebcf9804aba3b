import { fromJson, type JsonObject } from "@bufbuild/protobuf";
import { base64Decode } from "@bufbuild/protobuf/wire";
import { CardTableError, invalid } from "./errors.js";
import { type Table, TableSchema } from "./gen/cardtable/v1/table_pb.js";

const TOLERANCE_SECONDS = 300;
const HMAC = { name: "HMAC", hash: "SHA-256" };
/** It is found wherever it stands, since a proxy may have joined repeated headers with commas. */
const SIGNATURE = /(?<=(?:^|[ ,])v1,)[A-Za-z0-9+/]{43}=/g;

/** A message from cardtable, whose signature has been checked. */
export interface Webhook {
  /** The same in every attempt to deliver this message. */
  id: string;
  /** Ignore a type that you do not know. */
  type: "table.ended" | "deal.finished" | "turn.started" | "player.left" | (string & {});
  /** When it happened. */
  time: Date;
  /** As the portal would have seen it then. Empty if a newer kind of webhook has none. */
  table: Table;
  /** Whose turn it is, or who left. */
  seat: number | undefined;
  /** The player of that seat. */
  playerId: string | undefined;
  /** The body's `data` as it came, with any field that this client does not know. */
  data: JsonObject;
}

type HeaderValue = string | readonly string[] | undefined;

/** Node's `request.headers`, the Fetch API's `Headers`, or a `Map`. */
export type WebhookHeaders =
  | Readonly<Record<string, HeaderValue>>
  | { forEach(visit: (value: string, name: string) => void): void };

/**
 * Reads a request to your webhook address, or throws BAD_WEBHOOK if it is not to be trusted.
 * `body` is the raw body. `secret` is the tenant's "whsec_…", or several of them.
 */
export async function verifyWebhook(
  body: string | Uint8Array | ArrayBuffer,
  headers: WebhookHeaders,
  secret: string | readonly string[],
): Promise<Webhook> {
  if (typeof body !== "string" && typeof body?.byteLength !== "number") {
    throw invalid("body", "Pass the raw body: JSON that has been parsed cannot be verified");
  }
  const keys = await Promise.all((secret?.length ? [secret].flat() : [""]).map(readSecret));
  const [id, sent, signatures] = ["id", "timestamp", "signature"].map((name) =>
    header(headers, `webhook-${name}`),
  );
  if (!id || !sent || !signatures) throw bad("Missing required headers");
  if (!(Math.abs(Date.now() / 1000 - Number(sent)) <= TOLERANCE_SECONDS)) {
    throw bad("The timestamp is not within five minutes of this machine's clock");
  }
  const raw = new Blob([typeof body === "string" ? body : new Uint8Array(body)]);
  const signed = await new Blob([`${id}.${sent}.`, raw]).arrayBuffer();
  for (const signature of signatures.match(SIGNATURE) ?? []) {
    for (const key of keys) {
      // Web Crypto compares in constant time.
      if (await crypto.subtle.verify(HMAC, key, bytesOf(signature), signed)) {
        return read(id, await raw.text());
      }
    }
  }
  throw bad("No matching signature found");
}

async function readSecret(secret: string) {
  try {
    const bytes = bytesOf(secret.trim().replace(/^whsec_/, ""));
    return await crypto.subtle.importKey("raw", bytes, HMAC, false, ["verify"]);
  } catch {
    throw invalid("secret", 'A webhook secret is "whsec_" and then base64, with no tenant name');
  }
}

function header(headers: WebhookHeaders, wanted: string): string {
  const values: HeaderValue[] = [];
  const visit = (value: HeaderValue, name: string) => {
    if (name.toLowerCase() === wanted) values.push(value);
  };
  if (typeof headers.forEach === "function") headers.forEach(visit);
  else for (const [name, value] of Object.entries(headers)) visit(value, name);
  return values.flat().join(" ");
}

function read(id: string, body: string): Webhook {
  try {
    const { type, timestamp, data } = JSON.parse(body);
    const table = fromJson(TableSchema, data.table ?? {}, { ignoreUnknownFields: true });
    const { seat, playerId } = data;
    return { id, type, time: new Date(timestamp), table, seat, playerId, data };
  } catch (cause) {
    throw new CardTableError("BAD_WEBHOOK", "The body is not a cardtable webhook", { cause });
  }
}

function bytesOf(base64: string) {
  return new Uint8Array(base64Decode(base64));
}

function bad(why: string): CardTableError {
  return new CardTableError("BAD_WEBHOOK", why);
}
