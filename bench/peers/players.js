// Four players at a table of each peer. `saw(seat, turn, legalMoves)` reports what one was sent.

import { Client } from "@colyseus/sdk";
import { io } from "socket.io-client";

const SEATS = [0, 1, 2, 3];

async function post(url, body) {
  const headers = { "content-type": "application/json" };
  const reply = await fetch(url, { method: "POST", headers, body: JSON.stringify(body) });
  if (!reply.ok) throw new Error(`${url} answered ${reply.status}`);
  return reply.json();
}

/** Speaks boardgame.io's protocol directly, since its client would cost more than its server. */
async function boardgameio(url, saw) {
  const { matchID } = await post(`${url}/games/tricks/create`, { numPlayers: 4 });
  // All join before any connects. With a database, connecting can overwrite another's joining.
  const joined = [];
  for (const seat of SEATS) {
    const joining = { playerID: String(seat), playerName: `Player ${seat}` };
    joined.push(await post(`${url}/games/tricks/${matchID}/join`, joining));
  }
  const players = [];
  for (const [seat, { playerCredentials }] of joined.entries()) {
    const playerID = String(seat);
    const socket = io(`${url}/tricks`, { transports: ["websocket"], forceNew: true });
    let stateID;
    const take = (state) => {
      stateID = state._stateID;
      saw(seat, state.G.turn, state.G.legalMoves);
    };
    socket.on("sync", (_, { state }) => take(state));
    socket.on("update", (_, state) => take(state));
    socket.emit("sync", matchID, playerID, playerCredentials, 4);
    players.push({
      send(card) {
        const payload = { type: "play", args: [card], playerID, credentials: playerCredentials };
        socket.emit("update", { type: "MAKE_MOVE", payload }, stateID, matchID, playerID);
      },
      close: () => socket.close(),
    });
  }
  return players;
}

async function colyseus(url, saw) {
  const client = new Client(url);
  const rooms = [];
  for (const seat of SEATS) {
    const room = await (seat
      ? client.joinById(rooms[0].roomId, { seat })
      : client.create("tricks", { seat }));
    room.onStateChange((table) => saw(seat, table.turn, table.seats[seat].legalMoves));
    rooms.push(room);
  }
  return rooms.map((room) => ({
    send: (card) => room.send("play", card),
    close: () => room.leave(),
  }));
}

export const SEAT_PLAYERS = { "boardgame.io": boardgameio, colyseus };
