import { CardTableError } from "@cardtable/client";

export const ORIGINS_SETTING = "CARDTABLE_ALLOWED_ORIGINS";

/**
 * The error to give if the server is up and does not allow this page's origin. A browser hides that
 * refusal from scripts, but any origin may read the component's own file.
 */
export async function refusalOfOrigin(server: string | URL): Promise<CardTableError | undefined> {
  const base = new URL(server, location.href).href.replace(/\/+$/, "");
  const ask = (path: string, method = "GET") =>
    fetch(base + path, { method, cache: "no-store" }).catch(() => undefined);
  if (new URL(base).origin === location.origin || (await ask("/healthz"))) return undefined;
  // A balancer may answer /healthz itself, so a route of the API has the last word.
  if (!(await ask("/cardtable-table.js", "HEAD"))?.ok || (await ask("/v1/tables")))
    return undefined;
  const { origin } = location;
  const message = `${base} does not allow this page's origin: add ${origin} to ${ORIGINS_SETTING}`;
  return new CardTableError("UNREACHABLE", message, { metadata: { origin } });
}
