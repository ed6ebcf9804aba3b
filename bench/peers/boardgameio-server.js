// boardgame.io at its cheapest: in memory, no undo history, whole states rather than patches (which
// cost it more), and one turn for the whole match, so that no move pays for a change of turn.
// Given a PostgreSQL URL after the port, it keeps its games there, through bgio-postgres.

import { INVALID_MOVE } from "boardgame.io/dist/cjs/core.js";
import { Server } from "boardgame.io/dist/cjs/server.js";
import { DEALS, legalCards, play, scoreIfOver, shuffledHands } from "./tricks.js";

const game = {
  name: "tricks",
  disableUndo: true,
  setup: () => ({
    hands: shuffledHands(),
    trick: [],
    lastTrick: [],
    toAct: 0,
    turn: 0,
    dealNumber: 1,
    cardCounts: [13, 13, 13, 13],
    points: [0, 0, 0, 0],
    scores: [0, 0, 0, 0],
    sheet: [],
  }),
  turn: { activePlayers: { all: null } },
  moves: {
    play: {
      client: false,
      move({ G, playerID }, card) {
        const hand = G.hands[playerID];
        if (Number(playerID) !== G.toAct || !legalCards(hand, G.trick).includes(card)) {
          return INVALID_MOVE;
        }
        play(G, hand, card);
        if (scoreIfOver(G)) G.hands = shuffledHands();
      },
    },
  },
  endIf: ({ G }) => (G.dealNumber > DEALS ? { scores: G.scores } : undefined),
  playerView({ G, playerID }) {
    const { hands, ...shared } = G;
    const hand = hands[playerID] ?? [];
    const legalMoves = Number(playerID) === G.toAct ? legalCards(hand, G.trick) : [];
    return { ...shared, hand, legalMoves };
  },
};

const databaseUrl = process.argv[3];
const store = databaseUrl && (await import("bgio-postgres"));
const db = store && new store.PostgresStore(databaseUrl, { logging: false });

Server({ games: [game], origins: false, db }).run({
  port: { host: "127.0.0.1", port: Number(process.argv[2]) },
});
