import type { Game, Table } from "@cardtable/client";
import type { Key, Translate } from "../../text/translate.js";
import type { Guest, SeedListing } from "../guest.js";
import type { Listing } from "./listing.js";
import type { Wishes } from "./opening.js";

/** Something that the guest asked for. If it gives a table's id, the page goes to the table. */
export type Work = (guest: Guest) => Promise<string | undefined>;

/** What the parts of the lobby show, and what they can ask of it. A change of a field redraws it. */
export interface LobbyView {
  readonly t: Translate;
  readonly guest: Guest;
  readonly listing: Listing;
  readonly seeds: SeedListing[];
  /** The name of the control whose work is under way, or "". */
  readonly busy: string;
  search: string;
  /** What has been chosen in each game's form. */
  wishes: Partial<Record<Game, Wishes>>;
  nameNote: Key | undefined;
  codeComplaint: Key | undefined;
  /** The table that the guest is asked about leaving. */
  leaving: Table | undefined;
  /** Does one thing at a time, and shows the banner if it fails. */
  run(control: string, work: Work): Promise<void>;
  renameSeats(): Promise<void>;
  loadSeeds(): Promise<void>;
}
