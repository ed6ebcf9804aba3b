// The peers' game: twenty deals of tricks, following suit, with a score sheet. It is King's No
// Tricks without the contracts, so the peers have slightly less to do than cardtable.

export const DEALS = 20;
const PACK = [..."CDHS"].flatMap((suit) =>
  "2 3 4 5 6 7 8 9 10 J Q K A".split(" ").map((rank) => rank + suit),
);
const ORDER = new Map(PACK.map((card, place) => [card, place]));
const suitOf = (card) => card.at(-1);

export function shuffledHands() {
  const pack = [...PACK];
  for (let last = pack.length - 1; last > 0; last--) {
    const other = Math.floor(Math.random() * (last + 1));
    [pack[last], pack[other]] = [pack[other], pack[last]];
  }
  return [0, 1, 2, 3].map((seat) =>
    pack.slice(13 * seat, 13 * seat + 13).sort((a, b) => ORDER.get(a) - ORDER.get(b)),
  );
}

export function legalCards(hand, trick) {
  const following = trick.length ? hand.filter((card) => suitOf(card) === suitOf(trick[0])) : [];
  return following.length ? following : [...hand];
}

export function trickWinner(leader, trick) {
  let best = 0;
  for (let place = 1; place < 4; place++) {
    const follows = suitOf(trick[place]) === suitOf(trick[0]);
    if (follows && ORDER.get(trick[place]) > ORDER.get(trick[best])) best = place;
  }
  return (leader + best) % 4;
}

/** Play a legal card on a table, whose lists may be plain arrays or a framework's own. */
export function play(table, hand, card) {
  hand.splice(hand.indexOf(card), 1);
  table.trick.push(card);
  table.turn += 1;
  table.cardCounts[table.toAct] -= 1;
  table.toAct = (table.toAct + 1) % 4;
  if (table.trick.length < 4) return;
  const trick = table.trick.splice(0, 4);
  table.toAct = trickWinner(table.toAct, trick);
  table.lastTrick.splice(0, table.lastTrick.length);
  table.lastTrick.push(...trick);
  table.points[table.toAct] -= 50;
}

/** Score the deal, if it is over, and say whether it was. */
export function scoreIfOver(table) {
  if (table.trick.length || table.cardCounts[0]) return false;
  for (let seat = 0; seat < 4; seat++) {
    table.sheet.push(table.points[seat]);
    table.scores[seat] += table.points[seat];
    table.points[seat] = 0;
    table.cardCounts[seat] = 13;
  }
  table.dealNumber += 1;
  return true;
}
