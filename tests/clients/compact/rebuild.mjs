// Rebuilds each recorded update with the client's rule, and compares it with the whole table.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { fromBinary, toJson } from "@bufbuild/protobuf";

const dist = new URL(".", import.meta.resolve("@cardtable/client"));
const { rebuilt } = await import(new URL("changes.js", dist));
const { SessionUpdateSchema } = await import(new URL("gen/cardtable/v1/session_pb.js", dist));
const { TableSchema } = await import(new URL("gen/cardtable/v1/table_pb.js", dist));

const read = (schema, hex) => fromBinary(schema, Buffer.from(hex, "hex"));
let held;
let compact = 0;
for (const [sent, whole] of JSON.parse(readFileSync(process.argv[2]))) {
  const update = read(SessionUpdateSchema, sent);
  compact += update.table ? 0 : 1;
  held = rebuilt(held, update);
  assert.deepEqual(toJson(TableSchema, held), toJson(TableSchema, read(TableSchema, whole)));
}
console.log(compact);
