import {
  create,
  type DescMessage,
  type JsonObject,
  type MessageInitShape,
  toJson,
} from "@bufbuild/protobuf";
import { CardTableError, invalid } from "./errors.js";

const MADE_WITH: Record<string, string> = {
  Duration: "made with durationFromMs",
  Timestamp: "made with timestampFromMs",
};

export function encode<I extends DescMessage>(input: I, init: MessageInitShape<I>): JsonObject {
  checkShape(input, init, "");
  try {
    return toJson(input, create(input, init)) as JsonObject;
  } catch (cause) {
    throw new CardTableError("INVALID_REQUEST", (cause as Error).message, { cause });
  }
}

/** For callers without types: `create` would drop a misspelt field, or a Date, without a word. */
function checkShape(message: DescMessage, value: unknown, path: string): void {
  if (typeof value !== "object" || !value || Array.isArray(value) || value instanceof Date) {
    throw invalid(path, `${path} must be ${MADE_WITH[message.name] ?? "an object"}`);
  }
  for (const [name, inner] of Object.entries(value)) {
    if (name.startsWith("$") || inner === undefined || inner === null) continue;
    const place = path ? `${path}.${name}` : name;
    const field = message.field[name];
    if (!field) throw invalid(place, `${message.name} has no field "${name}"`);
    if (field.fieldKind === "message") {
      checkShape(field.message, inner, place);
    } else if (field.fieldKind === "list" && field.listKind === "message") {
      if (!Array.isArray(inner)) throw invalid(place, `${place} must be an array`);
      for (const [i, item] of inner.entries()) checkShape(field.message, item, `${place}[${i}]`);
    }
  }
}
