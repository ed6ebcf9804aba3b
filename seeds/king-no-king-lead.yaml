description: In No King no heart may be led, even after one has been played.
game: king
firstSeat: 0
hands:
  0: AC 2H 3S
  1: 9H, no clubs
  2: 2C KH
  3: 3C
moves: [no-king, AC, 9H, 2C, 3C]
expect:
  allowed: [3S]
  refused: {2H: LEAD_NOT_ALLOWED}
  events:
    - trickWon: {seat: 0, points: 0}
