// The far end of puppet.py, for the TypeScript client. It runs in a project that installed the package.
import { createInterface } from "node:readline";
import { inspect } from "node:util";
import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { DurationSchema, TimestampSchema } from "@bufbuild/protobuf/wkt";
import * as client from "@cardtable/client";

const schemas = new Map(
  [...Object.values(client), DurationSchema, TimestampSchema].map((s) => [s.typeName, s]),
);
const objects = [];
const loops = new Map();
const waiting = new Map();
let nextId = 0;

const camel = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const mapEntries = (object, change) => Object.fromEntries(Object.entries(object).map(change));

function encode(value) {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(encode);
  if (value instanceof client.CardTableError) {
    return { $error: [value.reason, value.message, value.metadata, value.requestId] };
  }
  if (value.$typeName) {
    const data = Buffer.from(toBinary(schemas.get(value.$typeName), value)).toString("base64");
    return { $message: value.$typeName, data };
  }
  if (value.events) return { $update: encode([value.table, value.events, value.reset]) };
  if (value.constructor === Object) return mapEntries(value, ([k, item]) => [k, encode(item)]);
  return { $handle: objects.push(value) - 1 };
}

function decode(value) {
  if (value === null) return undefined;
  if (typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map(decode);
  if (value.$message) {
    return fromBinary(schemas.get(value.$message), Buffer.from(value.data, "base64"));
  }
  if (value.$error) return new client.CardTableError(value.$error[0], value.$error[1]);
  if ("$handle" in value) return (...args) => callBack(value.$handle, args);
  return mapEntries(value, ([key, item]) =>
    ["timeout", "silence"].includes(key) ? [`${key}Ms`, item * 1000] : [camel(key), decode(item)],
  );
}

const write = (message) => console.log(JSON.stringify(encode(message)));

function callBack(handle, args) {
  if (args.length) return write({ function: handle, args });
  return new Promise((resolve, reject) => {
    waiting.set(nextId, { resolve, reject });
    write({ function: handle, id: nextId++ });
  });
}

async function perform({ handle, method, args, keywords }) {
  const [server, secret] = args;
  if (method === "Portal") return new client.Portal({ server, apiKey: secret, ...keywords });
  if (method === "Player") return new client.Player({ server, token: secret, ...keywords });
  const target = objects[handle];
  if (method === "__repr__") return inspect(target, { depth: 9, showHidden: true });
  if (method === "server_now") return { $time: target.serverNow() / 1000 };
  if (method === "__next__") {
    if (!loops.has(handle)) loops.set(handle, target[Symbol.asyncIterator]());
    return (await loops.get(handle).next()).value;
  }
  const member = target[camel(method)];
  if (typeof member !== "function") return member;
  const result = await member.call(target, ...args, keywords);
  if (!method.startsWith("list_")) return result;
  const items = [];
  for await (const item of result) items.push(item);
  return items;
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, ...message } = decode(JSON.parse(line));
  if (message.method) {
    perform(message).then(
      (result) => write({ id, result }),
      (error) =>
        write({ id, thrown: error instanceof client.CardTableError ? error : error.stack }),
    );
  } else if (message.thrown) waiting.get(id).reject(message.thrown);
  else waiting.get(id).resolve(message.result);
}
// If the tests were killed, a session that they left open would reconnect for ever.
setTimeout(() => process.exit(1), 20_000).unref();
