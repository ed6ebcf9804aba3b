description: No Hearts ends with the trick that takes the last heart.
game: king
firstSeat: 0
hands:
  0: AC AH KH QH
  1: 2H-5H, no clubs
  2: 2C 6H-8H
  3: 3C 9H-JH
moves: [no-hearts, AC, 2H, 2C, 3C, AH, 3H, 6H, 9H, KH, 4H, 7H, 10H, QH, 5H, 8H, JH]
expect:
  events:
    - trickWon: {seat: 0, points: -120}
    - dealFinished: {result: {scores: [-390, 0, 0, 0]}}
  table:
    status: ready
    seats: [{cardCount: 9}, {cardCount: 9}, {cardCount: 9}, {cardCount: 9}]
