import { clone } from "@bufbuild/protobuf";
import {
  isReflectList,
  isReflectMessage,
  type ReflectMessage,
  reflect,
} from "@bufbuild/protobuf/reflect";
import { timestampFromMs, timestampMs } from "@bufbuild/protobuf/wkt";
import type { SessionUpdate } from "./gen/cardtable/v1/session_pb.js";
import { type Table, TableSchema } from "./gen/cardtable/v1/table_pb.js";

type Compactable = Pick<SessionUpdate, "table" | "changes" | "cleared" | "events">;

/** The whole table after an update, which may be compact. `held` is left as it is. */
export function rebuilt(held: Table | undefined, update: Compactable): Table | undefined {
  if (update.table || !held || !update.changes) return update.table;
  const table = clone(TableSchema, held);
  const last = update.events.at(-1);
  if (last?.time && table.serverTime) {
    const now = timestampMs(last.time);
    const passed = now - timestampMs(table.serverTime);
    if (table.deadline) table.deadline = timestampFromMs(timestampMs(table.deadline) + passed);
    table.version = last.version;
    table.serverTime = timestampFromMs(now);
  }
  const mine = reflect(TableSchema, table);
  for (const path of update.cleared) clear(mine, path.split("."));
  const changes = reflect(TableSchema, update.changes);
  for (const field of changes.fields.filter((each) => changes.isSet(each))) {
    if (field.fieldKind === "message" && mine.isSet(field)) {
      copyFields(changes.get(field), mine.get(field));
    } else if (field.fieldKind === "list" && field.listKind === "message") {
      const items = mine.get(field);
      for (const [place, item] of changes.get(field).entries()) {
        if (place < items.size)
          copyFields(item as ReflectMessage, items.get(place) as ReflectMessage);
        else items.add(item);
      }
    } else {
      mine.set(field, changes.get(field));
    }
  }
  return table;
}

function copyFields(source: ReflectMessage, target: ReflectMessage): void {
  for (const field of source.fields) {
    if (source.isSet(field)) target.set(field, source.get(field));
  }
}

/** A path that names a newer server's field clears nothing. */
function clear(part: unknown, [step, ...rest]: string[]): void {
  if (isReflectList(part)) {
    clear(part.get(Number(step)), rest);
  } else if (isReflectMessage(part)) {
    const field = part.fields.find(({ jsonName }) => jsonName === step);
    if (field && rest.length) clear(part.get(field), rest);
    else if (field) part.clear(field);
  }
}
