import type { ErrorReason } from "./gen/cardtable/v1/error_pb.js";

/** Why a call failed: a reason of the server's, or one of the client's own. More may appear. */
export type Reason =
  | Exclude<keyof typeof ErrorReason, "UNSPECIFIED">
  | "UNREACHABLE"
  | "BAD_RESPONSE"
  | "TOKEN_UNAVAILABLE"
  | "CLOSED"
  | "BAD_WEBHOOK"
  | (string & {});

/** Every failure of a call or a session. `reason` is for programs, and `message` for people. */
export class CardTableError extends Error {
  override readonly name = "CardTableError";
  readonly reason: Reason;
  /** Facts that depend on the reason, such as the `field` of an INVALID_REQUEST. */
  readonly metadata: Readonly<Record<string, string>>;
  /** The id that a change was sent with. Repeat the call with it to learn whether it was made. */
  requestId: string | undefined;

  constructor(
    reason: Reason,
    message: string,
    options: { metadata?: Record<string, string>; cause?: unknown } = {},
  ) {
    super(message, "cause" in options ? { cause: options.cause } : undefined);
    this.reason = reason;
    this.metadata = options.metadata ?? {};
  }
}

export function invalid(field: string, message: string): CardTableError {
  return new CardTableError("INVALID_REQUEST", message, { metadata: { field } });
}

export function unreachable(server: string, why: string): CardTableError {
  return new CardTableError("UNREACHABLE", `Cannot reach ${server}: ${why}`);
}
