// What only the TypeScript client has. test_idioms.py runs it, in a project that installed the package.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { Bot, durationFromMs, Game, Portal } from "@cardtable/client";

const { CARDTABLE_SERVER: server, CARDTABLE_API_KEY: apiKey } = process.env;
const portal = new Portal({ server, apiKey });
const bot = { bot: Bot.STEADY };
const now = durationFromMs(0);

async function newTable(timing = {}) {
  const seats = [{ playerId: "ann" }, bot, bot, bot];
  return (await portal.createTable({ game: Game.KING, dealCount: 1, seats, timing })).table;
}

test("a subscriber plays a match, and sees each event once", async () => {
  const created = await newTable({ botDelay: now, autoDeal: now });
  const versions = [];
  const moves = [];
  const session = portal.actAs("ann").follow(created, {
    onUpdate({ table, events }) {
      versions.push(...events.map((event) => event.version));
      const [move] = table.you.legalMoves;
      if (move) moves.push(session.move(table, move));
    },
  });
  await assert.rejects(session[Symbol.asyncIterator]().next(), { reason: "INVALID_REQUEST" });
  await session.done;
  await Promise.all(moves);
  assert.ok(session.table.result);
  const length = session.table.version - created.version;
  assert.deepEqual(
    versions,
    Array.from({ length }, (_, index) => created.version + 1 + index),
  );
});

test("done rejects with the error that ended the session", async () => {
  const session = portal.follow("missing", { onUpdate: assert.fail });
  await assert.rejects(session.done, { name: "CardTableError", reason: "TABLE_NOT_FOUND" });
});

test("leaving the loop closes the session", async () => {
  const session = portal.follow(await newTable());
  for await (const _ of session) break;
  assert.equal(session.state, "closed");
});

test("so does giving up its iterator, unread or while it waits for a quiet table", async () => {
  const table = await newTable();
  const unread = portal.follow(table);
  await unread[Symbol.asyncIterator]().return();
  assert.equal(unread.state, "closed");

  const quiet = portal.follow(table);
  const stream = Readable.from(quiet);
  await once(stream, "data");
  await setImmediate();
  stream.destroy();
  await setImmediate();
  assert.equal(quiet.state, "closed");
});

test("a signal closes a session, before or after it has connected", async () => {
  const table = await newTable();
  await portal.follow(table, { signal: AbortSignal.abort(), onUpdate: assert.fail }).done;
  const stop = new AbortController();
  await portal.follow(table, { signal: stop.signal, onUpdate: () => stop.abort() }).done;
});

test("a signal cancels a call with its own reason", async () => {
  const table = await newTable();
  const stop = new AbortController();
  const call = portal.getTable(table, { signal: stop.signal });
  stop.abort(new RangeError("Enough"));
  await assert.rejects(call, RangeError);
  await assert.rejects(portal.closeTable(table, { signal: stop.signal }), RangeError);
  assert.equal((await portal.getTable(table)).result, undefined);
});

test("a page that is not cardtable's is a bad response", async () => {
  const other = createServer((_, response) => response.end("<h1>Sign in to the Wi-Fi</h1>"));
  await once(other.listen(0, "127.0.0.1"), "listening");
  const lost = new Portal({ server: `http://127.0.0.1:${other.address().port}`, apiKey });
  await assert
    .rejects(lost.getTable("any"), { reason: "BAD_RESPONSE" })
    .finally(() => other.close());
});
