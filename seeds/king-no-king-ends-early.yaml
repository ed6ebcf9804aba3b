description: The king of hearts costs 320, and No King ends with the trick that takes it.
game: king
firstSeat: 0
hands:
  0: 5C
  1: KH, no clubs
  2: 2C
  3: 9C
moves: [no-king, 5C, KH, 2C, 9C]
expect:
  events:
    - trickWon: {seat: 3, points: -320}
    - dealFinished: {result: {scores: [0, 0, 0, -320]}}
  table:
    status: ready
    seats: [{score: 0}, {score: 0}, {score: 0}, {score: -320}]
