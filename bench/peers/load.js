// The load on a peer, as ../load/tables.py puts it on cardtable. It takes one JSON command a line, and
// answers each with one line.

import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { SEAT_PLAYERS } from "./players.js";

const peer = process.argv[2];
const OPENED_AT_ONCE = 10;
let tables = [];

class Table {
  turns = [-1, -1, -1, -1];
  legalMoves = [[], [], [], []];
  awaited = 0;

  async open(url) {
    const everyoneHasIt = this.whenAllHaveIt();
    this.players = await SEAT_PLAYERS[peer](url, (seat, turn, legalMoves) => {
      this.turns[seat] = turn;
      this.legalMoves[seat] = legalMoves;
      if (Math.min(...this.turns) >= this.awaited) this.arrived();
    });
    await everyoneHasIt;
    return this;
  }

  whenAllHaveIt() {
    return new Promise((resolve) => {
      this.arrived = resolve;
    });
  }

  async move() {
    const seat = this.legalMoves.findIndex((moves) => moves?.length);
    const moves = this.legalMoves[seat];
    const sent = performance.now();
    this.awaited += 1;
    this.players[seat].send(moves[Math.floor(Math.random() * moves.length)]);
    await this.whenAllHaveIt();
    return (performance.now() - sent) / 1000;
  }
}

const commands = {
  async open({ count, url }) {
    for (let left = count; left > 0; left -= OPENED_AT_ONCE) {
      const length = Math.min(left, OPENED_AT_ONCE);
      tables.push(...(await Promise.all(Array.from({ length }, () => new Table().open(url)))));
    }
  },

  async play({ moves, rate }) {
    const delays = [];
    const start = performance.now();
    const playing = tables.map(async (table, place) => {
      for (let made = 0; made < moves; made++) {
        const due = rate && start + (1000 * (made * tables.length + place)) / rate;
        if (due > performance.now()) await sleep(due - performance.now());
        delays.push(await table.move());
      }
    });
    await Promise.all(playing);
    return delays;
  },

  async close() {
    await Promise.all(tables.flatMap((table) => table.players.map((player) => player.close())));
    tables = [];
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const command = JSON.parse(line);
  console.log(JSON.stringify((await commands[command.do](command)) ?? null));
}
process.exit();
