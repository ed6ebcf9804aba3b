import { CardTableError } from "@cardtable/client";
import type { Key } from "../../text/translate.js";
import { invitedTable } from "../address.js";
import type { Guest } from "../guest.js";

const COMPLAINTS: Record<string, Key> = {
  TABLE_NOT_FOUND: "page.codeUnknown",
  TABLE_FULL: "error.TABLE_FULL",
  ALREADY_SEATED: "page.codeYours",
  RATE_LIMITED: "page.codeWait",
};

/** Takes a seat by whatever was typed or pasted, or says what is wrong with that. */
export async function joinByCode(
  guest: Guest,
  typed: string,
): Promise<{ tableId?: string; complaint?: Key }> {
  const tableId = invitedTable(typed);
  if (tableId) return { tableId };
  // The server skips spaces and dashes. A code from a chat also brings quotes and a full stop.
  const code = typed.normalize("NFKC").replace(/[^\p{L}\p{N}]/gu, "");
  if (!/^[a-z0-9]{8}$/i.test(code)) return { complaint: "page.codeForm" };
  try {
    return { tableId: (await guest.player.joinByCode(code, { displayName: guest.name })).table.id };
  } catch (error) {
    const complaint = error instanceof CardTableError && COMPLAINTS[error.reason];
    if (!complaint) throw error;
    return { complaint };
  }
}
