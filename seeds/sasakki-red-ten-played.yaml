description: Playing a red ten shows that seat alone to be red, and after a lead nobody may reveal.
game: sasakki
firstSeat: 0
hands:
  0: 10H
  3: 10D
moves: [10H]
expect:
  refused: {3 reveals: CANNOT_REVEAL}
  table:
    sasakki: {redSeats: [0], multiplier: 1}
