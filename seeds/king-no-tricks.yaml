description: The highest card of the suit led wins and leads next; in No Tricks that costs 50.
game: king
firstSeat: 0
hands:
  0: 9C
  1: AS KH QD, no clubs
  2: 10C
  3: 2C
moves: [no-tricks, 9C, AS, 10C, 2C]
expect:
  events:
    - trickWon: {seat: 2, cards: 9C AS 10C 2C, points: -50}
  table:
    toAct: 2
    king:
      trick: []
      lastTrick: {leader: 0, winner: 2}
      tricksWon: [0, 0, 1, 0]
      points: [0, 0, -50, 0]
