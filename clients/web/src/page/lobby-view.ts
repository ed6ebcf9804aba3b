import type { Translate } from "../text/translate.js";
import type { Guest, SeedListing } from "./guest.js";
import type { Listing } from "./tables.js";

/** What the parts of the lobby show, and what they can ask of it. */
export interface LobbyView {
  readonly t: Translate;
  readonly listing: Listing;
  readonly seeds: SeedListing[];
  search: string;
  /** Does one thing at a time. If that gives a table's id, the page goes to the table. */
  run(work: (guest: Guest) => Promise<string | undefined>): Promise<void>;
  loadSeeds(): Promise<void>;
}
