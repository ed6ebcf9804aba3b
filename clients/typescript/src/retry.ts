import { CardTableError } from "./errors.js";
import type { Problem } from "./gen/cardtable/v1/error_pb.js";

/** How long one try may take. The server holds a move for up to 10 seconds. */
export const ATTEMPT_MS = 15_000;

// By status and not by reason, so that a newer server's reasons for a 503 are retried too.
const unavailable = new WeakSet<CardTableError>();

export function fromProblem({ reason, detail, metadata, status }: Problem): CardTableError {
  const error = new CardTableError(reason, detail || reason, { metadata });
  if (status === 503) unavailable.add(error);
  return error;
}

/** Whether the same request may succeed if it is sent again later. */
export function isTransient(error: CardTableError): boolean {
  // A table's allowance of seat changes never comes back.
  if (error.reason === "RATE_LIMITED") {
    return !["seatChanges", "joinCodeGuesses"].includes(error.metadata.limit ?? "");
  }
  return unavailable.has(error) || ["UNREACHABLE", "TOKEN_UNAVAILABLE"].includes(error.reason);
}

/** The pause after this many failures in a row. Jitter spreads out a dead replica's clients. */
export function backoffMs(failures: number): number {
  return Math.min(5000, 100 * 2 ** failures) * (0.5 + Math.random() / 2);
}

/** Unlike `crypto.randomUUID`, this also works in a page that is served over plain HTTP. */
/** 96 random bits, in few characters, since a move's id comes back in an update. */
export function newRequestId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(12));
  return btoa(String.fromCharCode(...bytes))
    .replaceAll("+", "-")
    .replaceAll("/", "_");
}

/** `setTimeout`, which on its own fires at once when given Infinity. Returns what cancels it. */
export function after(ms: number, action: () => void): () => void {
  const timer = setTimeout(action, Math.max(0, Math.min(ms, 2 ** 31 - 1)));
  return () => clearTimeout(timer);
}

/** Waits for a promise, but no longer than until the signal aborts. */
export function unlessAborted<T>(promise: Promise<T>, signal?: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    promise.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}

export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  let cancel = () => {};
  const slept = new Promise<void>((resolve) => {
    cancel = after(ms, resolve);
  });
  await unlessAborted(slept, signal).finally(cancel);
}

/** Runs `work` until the signal aborts or the time is up, and then throws what `late` makes. */
export async function within<T>(
  ms: number,
  signal: AbortSignal | undefined,
  late: () => CardTableError,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  const limit = new AbortController();
  const cancel = after(ms, () => limit.abort(late()));
  try {
    return await unlessAborted(unlessAborted(work(limit.signal), limit.signal), signal);
  } finally {
    cancel();
    if (signal?.aborted) limit.abort(signal.reason);
  }
}
