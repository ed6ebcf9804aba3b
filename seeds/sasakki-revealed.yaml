description: A reveal shows the whole red side and doubles the deal. There is only one.
game: sasakki
firstSeat: 0
hands:
  1: 10H
  3: 10D
moves: [3 reveals]
expect:
  events:
    - sidesRevealed: {redSeats: [1, 3], multiplier: 2}
  refused: {1 reveals: CANNOT_REVEAL}
  table: {toAct: 0, sasakki: {redSeats: [1, 3], multiplier: 2}}
