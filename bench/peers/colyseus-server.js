// Colyseus with schema state and a view for each hand. It sends a patch straight after each move:
// its default, a patch every 50 ms, wakes every room on a timer and delays every move.

import { Room, Server } from "@colyseus/core";
import { StateView, schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { DEALS, legalCards, play, scoreIfOver, shuffledHands } from "./tricks.js";

const Seat = schema(
  { hand: t.array("string").view(), legalMoves: t.array("string").view() },
  "Seat",
);
const Table = schema(
  {
    seats: t.array(Seat),
    trick: t.array("string"),
    lastTrick: t.array("string"),
    toAct: t.uint8().default(0),
    turn: t.uint16().default(0),
    dealNumber: t.uint8().default(1),
    cardCounts: t.array("uint8"),
    points: t.array("int16"),
    scores: t.array("int16"),
    sheet: t.array("int16"),
  },
  "Table",
);

class Tricks extends Room {
  maxClients = 4;
  patchRate = null;
  state = new Table();

  onCreate() {
    const table = this.state;
    for (let seat = 0; seat < 4; seat++) {
      table.seats.push(new Seat());
      table.cardCounts.push(13);
      table.points.push(0);
      table.scores.push(0);
    }
    this.deal();
    this.offerMoves();
    this.onMessage("play", (client, card) => {
      const seat = table.seats[client.userData];
      if (!seat.legalMoves.includes(card)) return;
      seat.legalMoves.clear();
      play(table, seat.hand, card);
      if (scoreIfOver(table) && table.dealNumber <= DEALS) this.deal();
      this.offerMoves();
      this.broadcastPatch();
    });
  }

  onJoin(client, { seat }) {
    client.userData = seat;
    client.view = new StateView();
    client.view.add(this.state.seats[seat]);
  }

  deal() {
    for (const [seat, hand] of shuffledHands().entries()) this.state.seats[seat].hand.push(...hand);
  }

  offerMoves() {
    const seat = this.state.seats[this.state.toAct];
    seat.legalMoves.push(...legalCards(seat.hand, this.state.trick));
  }
}

const server = new Server({ transport: new WebSocketTransport(), greet: false });
server.define("tricks", Tricks);
await server.listen(Number(process.argv[2]), "127.0.0.1");
